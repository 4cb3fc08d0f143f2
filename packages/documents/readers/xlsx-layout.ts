import { MAX_TABLE_CELLS } from "#core";
import { unreadable } from "./content.ts";
import type { CellStyle } from "./xlsx-styles.ts";
import { child, descendants, isOn, parseXml, type XmlNode } from "./xml.ts";

/** Counted from zero. */
export interface Position {
  row: number;
  column: number;
}

/** The facts about a sheet that read-excel-file does not give. */
export interface Layout {
  area: number;
  hiddenRows: number[];
  hiddenColumns: { from: number; to: number }[];
  merges: { from: Position; to: Position }[];
  concealed: (Position & { address: string })[];
  /** Cells whose displayed text differs from their stored value. */
  shown: (Position & { text: string })[];
  pictures: boolean;
}

/** Excel keeps 15 digits, and the rest is the noise of binary fractions. */
export const numberText = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

function positionOf(address: string): Position {
  const [, letters = "", digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits) - 1, column: column - 1 };
}

function shownText(cell: XmlNode, format: string): string | undefined {
  const { t: type = "n" } = cell.attributes;
  const value = child(cell, "v")?.text;
  const formula = child(cell, "f")?.text;
  if (type === "e") return value;
  // The program that wrote the file stored no result for this formula.
  if (formula && !value && type !== "str") return `=${formula}`;
  if (type !== "n" || !value) return undefined;
  if (format.includes("%")) return `${numberText(Number(value) * 100)}%`;
  return /^00+$/.test(format) && /^\d+$/.test(value) ? value.padStart(format.length, "0") : undefined;
}

export function layoutOf(xml: string, styles: CellStyle[], room: number): Layout {
  const found: Pick<Layout, "hiddenRows" | "concealed" | "shown"> = { hiddenRows: [], concealed: [], shown: [] };
  const size = { rows: 0, columns: 0 };
  const takeCell = (cell: XmlNode): void => {
    const { r: address = "", s = "0" } = cell.attributes;
    const position = positionOf(address);
    size.rows = Math.max(size.rows, position.row + 1);
    size.columns = Math.max(size.columns, position.column + 1);
    // read-excel-file fills in the whole rectangle.
    if (size.rows * size.columns > room) {
      throw unreadable(
        `The workbook spans more than ${MAX_TABLE_CELLS} cells: one sheet reaches ${address}. Delete stray cells, or split it.`,
      );
    }
    const style = styles[Number(s)];
    const text = shownText(cell, style?.format ?? "");
    if (text !== undefined) found.shown.push({ ...position, text });
    if (style?.concealed) found.concealed.push({ ...position, address });
  };
  const root = parseXml(xml, (node) => {
    if (node.name === "c" && node.children.length > 0) takeCell(node);
    if (node.name === "row" && (isOn(node.attributes.hidden) || Number(node.attributes.ht) < 2)) {
      found.hiddenRows.push(Number(node.attributes.r) - 1);
    }
    return node.name === "c" || node.name === "row";
  });
  const hiddenColumns = descendants(root, "col")
    .filter(({ attributes }) => isOn(attributes.hidden) || Number(attributes.width) < 0.5)
    .map(({ attributes }) => ({ from: Number(attributes.min) - 1, to: Number(attributes.max) - 1 }));
  const merges = descendants(root, "mergeCell").map(({ attributes }) => {
    const [from = "", to = from] = (attributes.ref ?? "").split(":");
    return { from: positionOf(from), to: positionOf(to) };
  });
  return { ...found, hiddenColumns, merges, area: size.rows * size.columns, pictures: Boolean(child(root, "drawing")) };
}
