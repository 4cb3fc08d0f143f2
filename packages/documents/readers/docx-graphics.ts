import { escapeHtml } from "./html-page.ts";
import { child, descendants, type XmlNode } from "./xml.ts";

type Take = (text: XmlNode) => string;

/** Each paragraph of DrawingML, as in SmartArt and a chart's titles. */
const lines = (root: XmlNode | undefined, take: Take): string[] =>
  descendants(root, "p")
    .map((paragraph) =>
      descendants(paragraph, "t", "br")
        .map((each) => (each.name === "br" ? " " : take(each)))
        .join(""),
    )
    .filter((line) => line.trim());

const list = (title: string, items: string[]): string =>
  items.length > 0 ? `<p>${title}:</p><ul>${items.map((item) => `<li>${escapeHtml(item)}</li>`).join("")}</ul>` : "";

export const diagramHtml = (data: XmlNode | undefined, take: Take): string => list("Diagram", lines(data, take));

/** A chart keeps 4.4 as 4.4000000000000004, and shows 15 digits at most. */
const rounded = (value: string): string =>
  /^-?\d+\.\d{10,}(E[-+]?\d+)?$/.test(value) ? String(Number(Number(value).toPrecision(15))) : value;

/** A series on one line. One whose numbers are shown as dates, percentages or the like is left for a notice. */
function seriesLine(series: XmlNode, take: Take): string[] {
  const formats = descendants(series, "formatCode").map(({ text }) => text);
  if (formats.some((code) => !/^(General|[#,0]*)$/i.test(code)) || descendants(series, "lvl").length > 1) return [];
  const points = (...names: string[]): Map<string | undefined, string> =>
    new Map(
      descendants(descendants(series, ...names)[0], "pt").map((point) => [
        point.attributes.idx,
        descendants(point, "v").map(take).map(rounded).join(""),
      ]),
    );
  const name = descendants(child(series, "tx"), "v").map(take).join(" ");
  const categories = points("cat", "xVal");
  const values = points("val", "yVal");
  const pairs = [...new Set([...categories.keys(), ...values.keys()])].map((index) =>
    [categories.get(index), values.get(index)].filter(Boolean).join(" = "),
  );
  return [`${name && `${name}: `}${pairs.join("; ")}`];
}

export const chartHtml = (chart: XmlNode | undefined, take: Take): string =>
  list("Chart", [...lines(chart, take), ...descendants(chart, "ser").flatMap((series) => seriesLine(series, take))]);
