import { getFormatFromId } from "numfmt";
import { BLACK, TINY_POINTS, WHITE } from "./legibility.ts";
import { type NumberFormat, numberFormat } from "./xlsx-numbers.ts";
import { child, isOn, parseXml, type XmlNode } from "./xml.ts";

/** What a font, a style or a conditional format sets. A colour is "" if it cannot be worked out. */
export interface Look {
  struck?: boolean;
  bold?: boolean;
  raised?: boolean;
  tiny?: boolean;
  colour?: string;
  background?: string;
  format?: NumberFormat;
}

export interface Styles {
  /** By the index that a cell's `s` gives. */
  cells: Look[];
  /** By the index that a rule's `dxfId` gives. */
  conditional: Look[];
  from1904: boolean;
}

/** Only plain white and black are looked up in the theme and the palette. */
function colourOf(colour: XmlNode | undefined): string {
  const { rgb, theme, indexed, tint, auto } = colour?.attributes ?? {};
  if (Number(tint)) return "";
  if (rgb) return rgb;
  if (isOn(auto)) return "";
  if (theme === "0" || indexed === "1" || indexed === "9") return WHITE;
  return theme === "1" || indexed === "0" || indexed === "8" ? BLACK : "";
}

function backgroundOf(fill: XmlNode | undefined): string {
  if (child(fill, "gradientFill")) return "";
  const pattern = child(fill, "patternFill");
  const { patternType = "none" } = pattern?.attributes ?? {};
  if (patternType === "none") return WHITE;
  return patternType === "solid" ? colourOf(child(pattern, "fgColor")) : "";
}

/** A `font`, or a run's `rPr`. What it does not mention is left out. */
export function fontLook(font: XmlNode | undefined): Look {
  const look: Look = {};
  for (const node of font?.children ?? []) {
    const { val = "1" } = node.attributes;
    if (node.name === "strike") look.struck = isOn(val);
    if (node.name === "vertAlign") look.raised = val === "superscript";
    if (node.name === "b") look.bold = isOn(val);
    if (node.name === "sz") look.tiny = Number(node.attributes.val) <= TINY_POINTS;
    if (node.name === "color") look.colour = colourOf(node);
  }
  return look;
}

/** A `dxf`, whose solid fill has its colour in `bgColor`. */
export function conditionalLook(dxf: XmlNode | undefined, from1904: boolean): Look {
  const look = fontLook(child(dxf, "font"));
  const fill = child(dxf, "fill")?.children[0];
  if (fill?.children.length && fill.attributes.patternType !== "none") {
    look.background = colourOf(child(fill, "bgColor"));
  }
  const code = child(dxf, "numFmt")?.attributes.formatCode;
  if (code) look.format = numberFormat(code, from1904);
  return look;
}

export function stylesOf(xml: string, from1904: boolean): Styles {
  const root = parseXml(xml);
  const list = (name: string): XmlNode[] => child(root, name)?.children ?? [];
  const codes = new Map(list("numFmts").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
  const formats = new Map<string, NumberFormat>();
  const cells = list("cellXfs").map(({ attributes: { numFmtId = "0", fontId = "0", fillId = "0" } }): Look => {
    const format =
      formats.get(numFmtId) ?? numberFormat(codes.get(numFmtId) ?? getFormatFromId(Number(numFmtId)) ?? "", from1904);
    formats.set(numFmtId, format);
    return {
      ...fontLook(list("fonts")[Number(fontId)]),
      background: backgroundOf(list("fills")[Number(fillId)]),
      format,
    };
  });
  return { cells, conditional: list("dxfs").map((dxf) => conditionalLook(dxf, from1904)), from1904 };
}
