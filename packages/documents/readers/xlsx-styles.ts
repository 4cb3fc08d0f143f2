import { BLACK, blends, TINY_POINTS, WHITE } from "./legibility.ts";
import { child, parseXml, type XmlNode } from "./xml.ts";

export interface CellStyle {
  /** A number format, with its quoted and escaped parts left out. */
  format: string;
  concealed: boolean;
}

const PERCENT_FORMATS = ["9", "10"];

/** Only plain white and black are looked up in the theme and the palette. */
function colourOf(colour: XmlNode | undefined): string {
  const { rgb, theme, indexed, tint } = colour?.attributes ?? {};
  if (rgb) return rgb;
  if (Number(tint)) return "";
  if (theme === "0" || indexed === "1" || indexed === "9") return WHITE;
  return theme === "1" || indexed === "0" || indexed === "8" ? BLACK : "";
}

function backgroundOf(fill: XmlNode | undefined): string {
  if (child(fill, "gradientFill")) return "";
  const pattern = child(fill, "patternFill");
  return (pattern?.attributes.patternType ?? "none") === "none" ? WHITE : colourOf(child(pattern, "fgColor"));
}

/** By the index that a cell's `s` gives. */
export function cellStyles(xml: string): CellStyle[] {
  const root = parseXml(xml);
  const list = (name: string): XmlNode[] => child(root, name)?.children ?? [];
  const formats = new Map(list("numFmts").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  return list("cellXfs").map(({ attributes: { numFmtId = "0", fontId = "0", fillId = "0" } }) => {
    const font = list("fonts")[Number(fontId)];
    const format = formats.get(numFmtId) ?? (PERCENT_FORMATS.includes(numFmtId) ? "0%" : "");
    const concealed =
      format === ";;;" ||
      Number(child(font, "sz")?.attributes.val) <= TINY_POINTS ||
      blends(colourOf(child(font, "color")), backgroundOf(list("fills")[Number(fillId)]));
    return { format: format.replace(/"[^"]*"|[\\_]./g, ""), concealed };
  });
}
