import { strToU8, zipSync } from "fflate";

const OFFICE = "application/vnd.openxmlformats-officedocument";
export const DOCX = `${OFFICE}.wordprocessingml.document`;
export const XLSX = `${OFFICE}.spreadsheetml.sheet`;
export const PDF = "application/pdf";

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const WORD = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"`;
const SHEET = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;

const escaped = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

function relations(targets: [kind: string, target: string][]) {
  const each = targets.map(
    ([kind, target], index) => `<Relationship Id="r${index}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function officeFile(main: string, type: string, parts: Record<string, string>) {
  const all = {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Override PartName="/${main}" ContentType="${type}.main+xml"/></Types>`,
    "_rels/.rels": relations([["officeDocument", main]]),
    ...parts,
  };
  const entries = Object.entries(all).map(([name, xml]) => [name, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { mtime: "2026-01-01" }));
}

/** A run of Word text, with the XML of its properties. */
export const run = (text: string, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${escaped(text)}</w:t></w:r>`;

function block(content): string {
  const paragraph = (text, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${run(text)}</w:p>`;
  if (typeof content === "string") return paragraph(content);
  if (content.heading) return paragraph(content.heading, `<w:pStyle w:val="Heading${content.level ?? 1}"/>`);
  if (content.bullet) return paragraph(content.bullet, '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>');
  if (content.xml) return content.xml;
  const row = (cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
  return `<w:tbl>${content.table.map(row).join("")}</w:tbl>`;
}

/**
 * A Word file. A block is a paragraph's text, `{heading, level?}`, `{bullet}`, `{table: rows}` or `{xml}`.
 * `parts` gives the inner XML of further parts by name, such as `styles` or `comments`.
 */
export function docx(blocks: unknown[], parts: Record<string, string> = {}) {
  const numbering = `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
  const inner = { document: `<w:body>${blocks.map(block).join("")}</w:body>`, numbering, ...parts };
  const named = Object.entries(inner).map(([name, xml]) => [
    `word/${name}.xml`,
    `<w:${name} ${WORD}>${xml}</w:${name}>`,
  ]);
  return officeFile("word/document.xml", DOCX, Object.fromEntries(named));
}

const STYLE = { date: 1, percent: 2, white: 3, moment: 4 };
const STYLES = `<styleSheet ${SHEET}><fonts><font><sz val="11"/></font><font><color rgb="FFFFFFFF"/></font></fonts>
  <fills><fill><patternFill patternType="none"/></fill></fills>
  <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="0" fontId="1"/><xf numFmtId="22"/></cellXfs></styleSheet>`;

function cell(content, address: string): string {
  if (content === null || content === "") return "";
  if (content instanceof Date) {
    const value = content.getTime() / 86_400_000 + 25_569;
    return cell({ value, style: Number.isInteger(value) ? "date" : "moment" }, address);
  }
  const { value, style, error } = typeof content === "object" ? content : { value: content };
  const start = `<c r="${address}" s="${STYLE[style] ?? 0}"`;
  if (error) return `${start} t="e"><v>${error}</v></c>`;
  if (typeof value === "number") return `${start}><v>${value}</v></c>`;
  return `${start} t="inlineStr"><is><t>${escaped(value)}</t></is></c>`;
}

function sheet({ rows = [], hiddenRows = [], hiddenColumns = [], merged = [], xml = "" }) {
  const columns = hiddenColumns.map((column) => `<col min="${column}" max="${column}" hidden="1"/>`).join("");
  const data = rows.map((cells, index) => {
    const filled = cells.map((content, column) => cell(content, `${String.fromCharCode(65 + column)}${index + 1}`));
    return `<row r="${index + 1}"${hiddenRows.includes(index + 1) ? ' hidden="1"' : ""}>${filled.join("")}</row>`;
  });
  const merges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
  return `<worksheet ${SHEET}>${columns && `<cols>${columns}</cols>`}<sheetData>${data.join("")}${xml}</sheetData>
    ${merges && `<mergeCells>${merges}</mergeCells>`}</worksheet>`;
}

/**
 * An Excel file, from sheets by name. A sheet is its rows, or `{rows, state?, hiddenRows?, hiddenColumns?, merged?, xml?}`.
 * A cell is text, a number, a Date, `{value, style: "percent" | "white"}` or `{error}`.
 */
export function xlsx(sheets: Record<string, unknown>) {
  const all = Object.entries(sheets).map(([name, given]) => ({
    name,
    ...(Array.isArray(given) ? { rows: given } : given),
  }));
  const listed = all.map(
    ({ name, state = "visible" }, index) =>
      `<sheet name="${escaped(name)}" sheetId="${index + 1}" state="${state}" r:id="r${index}"/>`,
  );
  return officeFile("xl/workbook.xml", XLSX, {
    "xl/workbook.xml": `<workbook ${SHEET} xmlns:r="${RELATIONS}"><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...all.map((_, index) => ["worksheet", `worksheets/sheet${index + 1}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/styles.xml": STYLES,
    ...Object.fromEntries(all.map((each, index) => [`xl/worksheets/sheet${index + 1}.xml`, sheet(each)])),
  });
}

function pageContent(lines: unknown[]): string {
  let y = 780;
  const drawn = lines.map((line) => {
    const { text, cells = [text], size = 11, before = "" } = typeof line === "string" ? { text: line } : line;
    y -= size * 1.4;
    const shown = cells.map(
      (words, column) => `BT /F1 ${size} Tf ${50 + column * 120} ${y} Td (${words.replace(/[()\\]/g, "\\$&")}) Tj ET`,
    );
    return `q ${before} ${shown.join(" ")} Q`;
  });
  return drawn.join("\n");
}

/**
 * A PDF, from each page's lines. A line is ASCII text, or `{text or cells, size?, before?}`, where `before` holds
 * operators such as `1 g` for white. A page with no lines is what a scan gives.
 */
export function pdf(pages: unknown[][], { locked = false } = {}) {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.map(pageContent).flatMap((content, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents ${5 + index * 2} 0 R
        /Resources << /Font << /F1 3 0 R >> >> >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ]),
  ];
  let file = "%PDF-1.4\n";
  const offsets = objects.map((object, index) => {
    const offset = file.length;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, "0")} 00000 n \n`;
  });
  const key = `<${"ab".repeat(32)}>`;
  const lock = locked ? `/ID [${key} ${key}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>` : "";
  const size = objects.length + 1;
  const trailer = `trailer\n<< /Size ${size} /Root 1 0 R ${lock} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(`${file}xref\n0 ${size}\n0000000000 65535 f \n${offsets.join("")}${trailer}`, "latin1");
}
