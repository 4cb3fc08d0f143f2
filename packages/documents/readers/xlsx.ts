import { MAX_TABLE_CELLS, oneLine } from "#core";
import { clip, type Notices } from "../notices.ts";
import { type Content, unreadable } from "./content.ts";
import { entryNames, unpack } from "./office.ts";
import { sharedStrings, storedCells } from "./xlsx-cells.ts";
import { LeftOut, wordsKey } from "./xlsx-left-out.ts";
import { relationsOf } from "./xlsx-relations.ts";
import { rowsOf, type Sheet } from "./xlsx-sheet.ts";
import { stylesOf } from "./xlsx-styles.ts";
import { checkedTable, sheetMarkdown, tablesOf } from "./xlsx-tables.ts";
import { escaped } from "./xlsx-text.ts";
import { forgetStandInResults } from "./xlsx-unused.ts";
import { child, descendants, isOn, parseXml } from "./xml.ts";

/** Reads the values that the file stores. No cell's formula is worked out, and no macro is opened. */
export function readXlsx(bytes: Uint8Array, notices: Notices): Content {
  const parts = unpack(bytes);
  const main = relationsOf(parts, "").find(({ kind }) => kind === "officeDocument")?.path ?? "xl/workbook.xml";
  const workbook = parseXml(parts.get(main) ?? "");
  if (workbook.name !== "workbook") {
    throw unreadable(
      "The file is not an Excel workbook. Give it the extension and type of what it is, or save it as .xlsx.",
    );
  }
  const relations = relationsOf(parts, main);
  const pathOf = (wanted: string): string => relations.find(({ kind }) => kind === wanted)?.path ?? `xl/${wanted}.xml`;
  const styles = stylesOf(parts.get(pathOf("styles")) ?? "", isOn(child(workbook, "workbookPr")?.attributes.date1904));
  const strings = sharedStrings(parts.get(pathOf("sharedStrings")) ?? "");

  let room = MAX_TABLE_CELLS;
  const sheets = descendants(workbook, "sheet").flatMap(({ attributes: { name = "", state = "visible", id } }) => {
    const path = relations.find((relation) => relation.id === id)?.path;
    // An old workbook lists its modules of macros as sheets with no part.
    if (!id) return [];
    const xml = parts.get(path ?? "");
    if (!path || xml === undefined) throw new RangeError("A sheet's part is missing.");
    const stored = storedCells(xml, strings, styles, room);
    room -= stored.area;
    if (isOn(child(workbook, "calcPr")?.attributes.fullCalcOnLoad)) forgetStandInResults(stored);
    const tables = relationsOf(parts, path).flatMap((to) =>
      to.kind === "table" ? parseXml(parts.get(to.path) ?? "") : [],
    );
    const sheet: Sheet = { label: `sheet "${clip(name, 60)}"`, hidden: state !== "visible", stored, tables };
    const rows = rowsOf(sheet, styles, notices);
    return { ...sheet, name, path, rows, found: tablesOf(rows, tables) };
  });

  const served = new Set(sheets.map(({ name }) => wordsKey(name)));
  for (const { rows } of sheets)
    for (const { markdown } of rows) for (const cell of markdown) served.add(wordsKey(cell));
  const read = [main, pathOf("styles"), pathOf("sharedStrings"), ...sheets.map(({ path }) => path)];
  const leftOut = new LeftOut(parts, strings, served, notices, read);
  for (const { path, label, stored } of sheets) leftOut.inSheet(path, label, stored.root);
  leftOut.inRest(workbook, entryNames(bytes));

  const filled = sheets.filter(({ found }) => found.length > 0);
  const asides = leftOut.asides.map((line) => escaped(oneLine(line)));
  return {
    text: [...filled.map(({ name, found }) => sheetMarkdown(name, found)), ...asides].join("\n\n"),
    tables: filled.flatMap(({ label, found }) => found.map((rows) => checkedTable(label, rows))),
    prose: false,
    pictures: sheets.some(({ stored }) => child(stored.root, "drawing")),
  };
}
