import type { Content } from "pdfmake/interfaces";
import { NOT_WORKED_OUT, type Trend } from "#api";
import { COLOUR } from "./theme.ts";

const CHARTS_A_ROW = 4;
const GAP = 10;
const LABEL_WIDTH = 32;
const VALUE_WIDTH = 24;

function chart({ title, points }: Trend, width: number): Content {
  const most = Math.max(1, ...points.map(({ value }) => value ?? 0));
  const rows = points.map(({ label, value }, index): Content => {
    const name = { text: label, width: LABEL_WIDTH };
    if (value === null) return { columns: [name, { text: NOT_WORKED_OUT, italics: true }], columnGap: 2 };
    const w = Math.max(0.5, ((width - LABEL_WIDTH - VALUE_WIDTH) * value) / most);
    const color = index === points.length - 1 ? COLOUR.accent : COLOUR.line;
    const bar = { canvas: [{ type: "rect" as const, x: 0, y: 1, w, h: 7, color }], width: w };
    return { columns: [name, bar, { text: String(value), color: COLOUR.ink, noWrap: true }], columnGap: 2 };
  });
  return { stack: [{ text: title, bold: true, color: COLOUR.ink }, ...rows], style: "small" };
}

/** Small bar charts, side by side. */
export function drawTrends(trends: Trend[], room: number): Content {
  const width = (room - GAP * (CHARTS_A_ROW - 1)) / CHARTS_A_ROW;
  const columns = trends.map((trend) => ({ stack: [chart(trend, width)], width }));
  return { columns, columnGap: GAP, unbreakable: true, marginBottom: 10 };
}
