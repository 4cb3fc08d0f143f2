import Papa from "papaparse";
import type { Content } from "./content.ts";

const SEPARATORS = [",", ";", "\t", "|"];

/** Scores a delimiter. Title rows, which mislead papaparse's own guess, are ignored. */
function suitability(head: string, delimiter: string): number {
  const rowsByWidth = new Map<number, number>();
  for (const { length } of Papa.parse<string[]>(head, { delimiter, newline: "\n", preview: 100 }).data) {
    rowsByWidth.set(length, (rowsByWidth.get(length) ?? 0) + 1);
  }
  return Math.max(0, ...[...rowsByWidth].map(([width, rows]) => (width - 1) * rows ** 2));
}

export function readCsv(text: string): Content {
  const lines = text.replace(/\r\n?/g, "\n");
  const fits = SEPARATORS.map((separator) => suitability(lines.slice(0, 100_000), separator));
  const delimiter = SEPARATORS[fits.indexOf(Math.max(...fits))];
  const { data, errors } = Papa.parse<string[]>(lines, { delimiter, newline: "\n" });
  const broken = errors.find(({ type }) => type === "Quotes")?.row;
  const rows = data.slice(0, broken).map((cells, index) => ({ number: index + 1, cells }));
  const fault = broken === undefined ? undefined : `a quotation mark in row ${broken + 1} is not closed or not doubled`;
  return { text, tables: [{ rows, fault }], prose: fault !== undefined };
}
