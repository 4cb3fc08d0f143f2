import { MAX_TABLE_CELLS } from "#core";
import { unreadable } from "./content.ts";
import { addressOf, type Position, positionOf } from "./xlsx-address.ts";
import { GENERAL, serialOf } from "./xlsx-numbers.ts";
import { fontLook, type Look, type Styles } from "./xlsx-styles.ts";
import { child, isOn, parseXml, wordsIn, type XmlNode } from "./xml.ts";

/** A piece of a cell's text. With no look of its own, it has the cell's. */
export interface Run {
  text: string;
  look?: Look;
}

export interface Formula {
  text: string;
  /** Where it was written. The cells that share a formula share this object. */
  at: Position;
}

export interface Cell {
  /** Undefined if the file stores no result for the formula. */
  value: string | number | boolean | undefined;
  look: Look;
  runs?: Run[];
  formula?: Formula;
  /** It shares the formula of an earlier cell. */
  copied?: true;
  error?: true;
}

export type RichText = Pick<Cell, "runs"> & { value: string };

/** What a sheet stores, before any formatting. */
export interface Stored {
  /** By row, then by column. Both have holes. */
  rows: Map<number, (Cell | undefined)[]>;
  hiddenRows: number[];
  area: number;
  /** The sheet's XML without its rows. */
  root: XmlNode;
}

// ECMA-376 part 1, §22.9.2.19: how a string holds the characters that XML cannot.
const unescaped = (text: string): string =>
  text.replace(/_x([0-9a-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** An `si` or `is`. Its `rPh` only says how the text is pronounced. */
function richText(node: XmlNode): RichText {
  const runs = node.children.flatMap((each): Run[] => {
    if (each.name === "t") return [{ text: unescaped(each.text) }];
    if (each.name === "rPh") return [];
    const font = child(each, "rPr");
    return [{ text: unescaped(wordsIn(each)), look: font && fontLook(font) }];
  });
  const value = runs.map(({ text }) => text).join("");
  return runs.some(({ look }) => look) ? { value, runs } : { value };
}

export function sharedStrings(xml: string): RichText[] {
  const strings: RichText[] = [];
  parseXml(xml, (node) => node.name === "si" && strings.push(richText(node)) > 0);
  return strings;
}

const PLAIN: Look = {};

function cellOf(node: XmlNode, strings: RichText[], { cells, from1904 }: Styles): Cell {
  const { t: type = "n", s = "0" } = node.attributes;
  const look = cells[Number(s)] ?? PLAIN;
  const inline = child(node, "is");
  if (inline) return { ...richText(inline), look };
  const stored = child(node, "v")?.text;
  if (type === "str" || type === "inlineStr") return { value: stored && unescaped(stored), look };
  if (!stored?.trim()) return { value: undefined, look };
  if (type === "s") {
    const shared = strings[Number(stored)];
    if (!shared) throw new RangeError("A cell refers to a string that the file does not have.");
    return { ...shared, look };
  }
  if (type === "b") return { value: isOn(stored), look };
  if (type === "e") return { value: stored, look, error: true };
  const number = type === "d" ? serialOf(stored, from1904) : Number(stored);
  if (!Number.isFinite(number)) return { value: stored, look };
  if (type !== "d" || (look.format ?? GENERAL) !== GENERAL) return { value: number, look };
  return { value: stored, look };
}

/** `room` is how many cells the rectangle around the sheet's values may have. */
export function storedCells(xml: string, strings: RichText[], styles: Styles, room: number): Stored {
  const rows: Stored["rows"] = new Map();
  const hiddenRows: number[] = [];
  const shared = new Map<string | undefined, Formula>();
  const size = { rows: 0, columns: 0 };
  let row = -1;
  const takeCell = (node: XmlNode, at: Position): void => {
    const cell = cellOf(node, strings, styles);
    const formula = child(node, "f");
    if (formula) {
      const { t: type, si } = formula.attributes;
      cell.formula = (type === "shared" && !formula.text && shared.get(si)) || { text: formula.text, at };
      if (cell.formula.at !== at) cell.copied = true;
      if (type === "shared") shared.set(si, cell.formula);
    } else if (cell.value === undefined || cell.value === "") return;
    size.rows = Math.max(size.rows, at.row + 1);
    size.columns = Math.max(size.columns, at.column + 1);
    if (size.rows * size.columns > room) {
      throw unreadable(
        `The workbook spans more than ${MAX_TABLE_CELLS} cells: one sheet reaches ${addressOf(at)}. Delete stray cells, or split it.`,
      );
    }
    const cells = rows.get(at.row) ?? [];
    cells[at.column] = cell;
    rows.set(at.row, cells);
  };
  const root = parseXml(xml, (node) => {
    if (node.name !== "row") return false;
    // A row or a cell that has no address follows the one before it.
    row = (Number(node.attributes.r) || row + 2) - 1;
    if (isOn(node.attributes.hidden) || Number(node.attributes.ht) < 2) hiddenRows.push(row);
    let column = -1;
    for (const cell of node.children) {
      if (cell.name !== "c") continue;
      const given = positionOf(cell.attributes.r ?? "");
      column = given.column < 0 ? column + 1 : given.column;
      if (given.row >= 0) row = given.row;
      if (cell.children.length > 0) takeCell(cell, { row, column });
    }
    return true;
  });
  return { rows: new Map([...rows].sort(([a], [b]) => a - b)), hiddenRows, area: size.rows * size.columns, root };
}
