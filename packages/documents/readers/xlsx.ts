import { posix } from "node:path";
import readWorkbook from "read-excel-file/node";
import { MAX_TABLE_CELLS, oneLine } from "#core";
import { clip, type Notices } from "../notices.ts";
import { filledCount, markdownTable, type Row } from "../tables/table.ts";
import { type Content, unreadable } from "./content.ts";
import { type Parts, partsMatching, repack, unpack } from "./office.ts";
import { type Layout, layoutOf, numberText } from "./xlsx-layout.ts";
import { cellStyles } from "./xlsx-styles.ts";
import { descendants, parseXml, wordsIn } from "./xml.ts";

interface Sheet {
  name: string;
  hidden: boolean;
  layout: Layout;
}

function sheetsOf(parts: Parts): Sheet[] {
  const workbook = parts.get("xl/workbook.xml");
  if (!workbook) {
    throw unreadable(
      "The file is not an Excel workbook. Give it the extension and type of what it is, or save it as .xlsx.",
    );
  }
  const relations = parseXml(parts.get("xl/_rels/workbook.xml.rels") ?? "").children;
  const styles = cellStyles(parts.get("xl/styles.xml") ?? "");
  let room = MAX_TABLE_CELLS;
  return descendants(parseXml(workbook), "sheet").flatMap(({ attributes: { name = "", state = "visible", id } }) => {
    const { Type = "", Target = "" } = relations.find(({ attributes }) => attributes.Id === id)?.attributes ?? {};
    if (!Type.endsWith("/worksheet")) return [];
    const layout = layoutOf(parts.get(posix.resolve("/xl", Target).slice(1)) ?? "", styles, room);
    room -= layout.area;
    return { name, hidden: state !== "visible", layout };
  });
}

function cellText(value: unknown): string {
  if (typeof value === "number") return numberText(value);
  if (!(value instanceof Date)) return String(value ?? "");
  // Round to the second, because Excel's fraction of a day can fall just short of it.
  const moment = new Date(Math.round(value.getTime() / 1000) * 1000).toJSON() ?? "#NUM!";
  // A time alone is a fraction of Excel's day zero.
  if (moment.startsWith("1899-12-3")) return moment.slice(11, 19);
  return moment.replace(/T00:00:00\.000Z$|\.000Z$/, "");
}

function rowsOf(data: unknown[][], { shown, merges }: Layout): Row[] {
  const rows = data.map((cells, index): Row => ({ number: index + 1, cells: cells.map(cellText) }));
  for (const { row, column, text } of shown) {
    while (rows.length <= row) rows.push({ number: rows.length + 1, cells: [] });
    const cells = rows[row]?.cells ?? [];
    while (cells.length < column) cells.push("");
    cells[column] = text;
  }
  for (const { from, to } of merges) {
    const text = rows[from.row]?.cells[from.column] ?? "";
    for (const row of rows.slice(from.row, to.row + 1)) {
      const first = row.number === from.row + 1;
      // A file may keep values under a merged cell, which no spreadsheet shows.
      row.cells.fill("", from.column + Number(first), to.column + 1);
      if (first) continue;
      row.inherited ??= [];
      row.inherited[from.column] = text;
    }
  }
  return rows;
}

function noticeHidden({ name, hidden, layout }: Sheet, rows: Row[], notices: Notices): void {
  const sheet = `"${clip(name, 60)}"`;
  const words = (from = 0, to = Number.POSITIVE_INFINITY, among = rows): string =>
    among.map(({ cells }) => cells.slice(from, to + 1).join(" ")).join(" ");
  if (hidden) {
    const fate = rows.some(filledCount) ? "A model reads it." : "It is empty.";
    notices.add("hidden_sheet", `The sheet ${sheet} is hidden. ${fate}`, words());
    return;
  }
  for (const row of layout.hiddenRows) {
    const message = `Row ${row + 1} of sheet ${sheet} is hidden or filtered out. A model reads it.`;
    notices.addWords("hidden_cells", message, rows[row]?.cells.join(" ") ?? "");
  }
  for (const { from, to } of layout.hiddenColumns) {
    const which = from === to ? `column ${from + 1}` : `columns ${from + 1} to ${to + 1}`;
    notices.addWords("hidden_cells", `Sheet ${sheet} hides ${which}. A model reads the cells.`, words(from, to));
  }
  for (const { row, column, address } of layout.concealed) {
    const message = `Cell ${address} of sheet ${sheet} is formatted so that it cannot be seen. A model reads it.`;
    notices.addWords("hidden_text", message, rows[row]?.cells[column] ?? "");
  }
}

/** Titles above the table become paragraphs, so that the table starts with its header. */
function sheetMarkdown(name: string, rows: Row[]): string {
  const escaped = rows
    .filter(filledCount)
    .map((row) => ({ ...row, cells: row.cells.map((cell) => cell.replace(/(?=<[a-z!/])|(?<=!)(?=\[)/gi, "\\")) }));
  const start = escaped.findIndex((row) => filledCount(row) > 1);
  const titles = escaped.splice(0, Math.max(start, 0)).map(({ cells }) => cells.join(" ").trim());
  return [`## ${oneLine(name)}`, ...titles, markdownTable(escaped)].join("\n\n");
}

export async function readXlsx(bytes: Uint8Array, notices: Notices): Promise<Content> {
  const parts = unpack(bytes);
  const sheets = sheetsOf(parts);
  const values = await readWorkbook(repack(parts));
  const read = sheets.flatMap((sheet) => {
    const rows = rowsOf(values.find((read) => read.sheet === sheet.name)?.data ?? [], sheet.layout);
    noticeHidden(sheet, rows, notices);
    return rows.some(filledCount) ? { name: sheet.name, rows } : [];
  });
  for (const xml of partsMatching(parts, /^xl\/comments[^.]*\.xml$/)) {
    for (const comment of descendants(parseXml(xml), "comment")) {
      const message = `Cell ${clip(comment.attributes.ref ?? "", 12)} has a comment. It is not served.`;
      notices.addWords("comment", message, wordsIn(comment));
    }
  }
  return {
    text: read.map(({ name, rows }) => sheetMarkdown(name, rows)).join("\n\n"),
    tables: read.map(({ name, rows }) => ({ name: `sheet "${clip(name, 60)}"`, rows })),
    prose: false,
    pictures: sheets.some(({ layout }) => layout.pictures),
  };
}
