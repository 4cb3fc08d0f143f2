import { promisify } from "node:util";
import { strToU8, type Zippable, zip } from "fflate";
import { XLSX_TYPE } from "#api";

export interface Sheet {
  name: string;
  /** In characters. */
  widths: number[];
  /** The first is the header. */
  rows: string[][];
}

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATION = `${SCHEMAS}/officeDocument/2006/relationships`;
const PART_TYPE = XLSX_TYPE.replace(/\.sheet$/, "");

/** Number format 49 is "Text", so a cell stays text when someone edits it too. Style 1 is a cell's, and 2 a header's. */
const textStyle = (font: number): string =>
  `<xf numFmtId="49" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>`;
const STYLES =
  `<styleSheet ${MAIN}><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
  '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
  '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>' +
  `<cellXfs count="3"><xf xfId="0"/>${textStyle(0)}${textStyle(1)}</cellXfs>` +
  '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>';

/** A character that XML cannot hold is written _xHHHH_, and so is the underscore of a text that already looks like that. */
const escaped = (text: string): string =>
  text
    .replace(
      /_(?=x[0-9a-f]{4}_)|(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/giu,
      (char) => `_x${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
    )
    .replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

function worksheet({ widths, rows }: Sheet): string {
  const columns = widths.map((width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`);
  const cell = (text: string, column: number, row: number): string =>
    `<c r="${String.fromCharCode(65 + column)}${row}" s="${row === 1 ? 2 : 1}" t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`;
  const data = rows.map(
    (cells, at) => `<row r="${at + 1}">${cells.map((text, column) => cell(text, column, at + 1)).join("")}</row>`,
  );
  return `<worksheet ${MAIN}><cols>${columns.join("")}</cols><sheetData>${data.join("")}</sheetData></worksheet>`;
}

const relationships = (targets: string[][]): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${targets
    .map(([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATION}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

/** A workbook of up to 26 columns in which every cell is a string: none becomes a formula, a number or a date. */
export async function textWorkbook(sheets: Sheet[]): Promise<Buffer> {
  const parts = [
    ...sheets.map((sheet, at) => ["worksheet", `worksheets/sheet${at + 1}.xml`, worksheet(sheet)]),
    ["styles", "styles.xml", STYLES],
  ];
  const types = [["sheet.main", "workbook.xml"], ...parts].map(
    ([type, path]) => `<Override PartName="/xl/${path}" ContentType="${PART_TYPE}.${type}+xml"/>`,
  );
  const names = sheets.map(
    ({ name }, at) => `<sheet name="${escaped(name)}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`,
  );
  const files: Record<string, string> = {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.join("")}</Types>`,
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATION}"><sheets>${names.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(parts),
    ...Object.fromEntries(parts.map(([, path, xml]) => [`xl/${path}`, xml])),
  };
  const encoded = Object.entries(files).map(([path, xml]) => [
    path,
    strToU8(`<?xml version="1.0" encoding="UTF-8"?>\n${xml}`),
  ]);
  return Buffer.from(await promisify<Zippable, Uint8Array>(zip)(Object.fromEntries(encoded)));
}
