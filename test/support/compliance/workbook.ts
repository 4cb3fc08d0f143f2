import { strToU8, zipSync } from "fflate";

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const SPACES = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`;
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

export const xmlText = (text) =>
  String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

export function relations(targets: [kind: string, target: string][]) {
  const each = targets.map(
    ([kind, target], index) => `<Relationship Id="r${index}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

/** The `dxfId` of each look that a conditional format can give. */
export const DXF = { struck: 0, red: 1, white: 2 };

/** A conditional format. With an operator it compares the cell's value, and without one it is an expression. */
export function rule(range: string, formula: string, look = "struck", { operator = "", more = 'priority="9"' } = {}) {
  const type = operator ? `type="cellIs" operator="${operator}"` : 'type="expression"';
  return `<conditionalFormatting sqref="${range}"><cfRule ${type} dxfId="${DXF[look]}" ${more}>
    <formula>${xmlText(formula)}</formula></cfRule></conditionalFormatting>`;
}

/**
 * An Excel file with styles, from sheets by name. A sheet is its rows, or `{rows, merged?, after?, related?}`: `after`
 * is XML that follows the cells, and `related` lists `[kind, path below xl/]`. A cell is a value, or
 * `{value?, runs?, formula?, error?, format?, struck?, bold?, white?}`, where `format` is a code or a built-in id and a
 * run is `[text, struck]`. `parts` are further entries by path.
 */
export function workbook(
  sheets: Record<string, unknown>,
  { from1904 = false, recalculates = false, parts = {}, unusedStrings = [] } = {},
) {
  const strings = unusedStrings.map((text) => `<t>${text}</t>`);
  const formats = [];
  const fonts = [""];
  const styles = ['<xf numFmtId="0" fontId="0"/>'];
  const indexIn = (list, item) => (list.includes(item) ? list.indexOf(item) : list.push(item) - 1);
  const text = (words) => `<t xml:space="preserve">${xmlText(words)}</t>`;

  function cell(content, address: string) {
    if (content === null || content === "") return "";
    const {
      value,
      runs,
      formula,
      error,
      format = 0,
      ...font
    } = typeof content === "object" ? content : { value: content };
    const fontId = indexIn(
      fonts,
      `${font.bold ? "<b/>" : ""}${font.struck ? "<strike/>" : ""}${font.white ? '<color rgb="FFFFFFFF"/>' : ""}`,
    );
    const formatId = typeof format === "number" ? format : 164 + indexIn(formats, format);
    const style = indexIn(
      styles,
      `<xf numFmtId="${formatId}" fontId="${fontId}" applyNumberFormat="1" applyFont="1"/>`,
    );
    const stored = (type, held) =>
      `<c r="${address}" s="${style}" t="${type}">${formula ? `<f>${xmlText(formula)}</f>` : ""}${held === undefined ? "" : `<v>${xmlText(held)}</v>`}</c>`;
    if (error) return stored("e", error);
    if (typeof value === "boolean") return stored("b", Number(value));
    if (!runs && typeof value !== "string") return stored("n", value);
    if (formula) return stored("str", value);
    const rich = runs?.map(
      ([words, struck]) => `<r><rPr>${struck ? "<strike/>" : ""}<sz val="11"/></rPr>${text(words)}</r>`,
    );
    return stored("s", indexIn(strings, rich?.join("") ?? text(value)));
  }

  const entries = { ...parts };
  const names = Object.keys(sheets);
  for (const [index, given] of Object.values(sheets).entries()) {
    const { rows = [], merged = [], after = "", related = [] } = Array.isArray(given) ? { rows: given } : given;
    const data = rows.map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((each, column) => cell(each, `${String.fromCharCode(65 + column)}${row + 1}`)).join("")}</row>`,
    );
    const merges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
    entries[`xl/worksheets/sheet${index}.xml`] ??=
      `<worksheet ${SPACES}><sheetData>${data.join("")}</sheetData>${merges && `<mergeCells>${merges}</mergeCells>`}${after}</worksheet>`;
    entries[`xl/worksheets/_rels/sheet${index}.xml.rels`] = relations(
      related.map(([kind, path]) => [kind, `../${path}`]),
    );
  }
  Object.assign(entries, {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/xl/workbook.xml" ContentType="${TYPE}.sheet.main+xml"/></Types>`,
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook ${SPACES}><workbookPr date1904="${Number(from1904)}"/><sheets>
      ${names.map((name, index) => `<sheet name="${xmlText(name)}" sheetId="${index + 1}" r:id="r${index}"/>`).join("")}</sheets>
      <calcPr fullCalcOnLoad="${Number(recalculates)}"/></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...names.map((_, index) => ["worksheet", `worksheets/sheet${index}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "sharedStrings.xml"],
    ]),
    "xl/sharedStrings.xml": `<sst ${SPACES}>${strings.map((item) => `<si>${item}</si>`).join("")}</sst>`,
    "xl/styles.xml": `<styleSheet ${SPACES}>
      <numFmts>${formats.map((code, index) => `<numFmt numFmtId="${164 + index}" formatCode="${xmlText(code)}"/>`).join("")}</numFmts>
      <fonts>${fonts.map((font) => `<font>${font}<sz val="11"/></font>`).join("")}</fonts>
      <fills><fill><patternFill patternType="none"/></fill></fills><borders><border/></borders>
      <cellStyleXfs><xf numFmtId="0" fontId="0"/></cellStyleXfs><cellXfs>${styles.join("")}</cellXfs>
      <dxfs><dxf><font><strike/></font></dxf><dxf><fill><patternFill><bgColor rgb="FFA00000"/></patternFill></fill></dxf>
      <dxf><font><color theme="0"/></font></dxf></dxfs></styleSheet>`,
  });
  const files = Object.entries(entries).map(([path, content]) => [path, strToU8(content)]);
  return Buffer.from(zipSync(Object.fromEntries(files), { mtime: "2026-01-01" }));
}
