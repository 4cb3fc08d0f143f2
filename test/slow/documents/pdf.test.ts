import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { beforeAll, expect, it } from "vitest";
import { read } from "../../../packages/documents/read.ts";
import { markdownTable } from "../../../packages/documents/tables/table.ts";
import { saveAs } from "../../support/compliance/libreoffice.ts";

const markdown = new MarkdownIt({ html: true });
const WORDS =
  "access review backup third-party risk-based CVE-2026-1234 3*4*5 a_b <b> C:\\logs 99.9% office données".split(" ");

const word = fc.record({ text: fc.constantFrom(...WORDS), style: fc.constantFrom("", "", "", "", "S", "U") });
const words = (minLength, maxLength) => fc.array(word, { minLength, maxLength, size: "max" });
const row = fc.record({ risk: words(0, 16), owner: fc.constantFrom("Ann Lee", "Bo", "Cy", "") });
const documents = fc.sample(
  fc.record({
    prose: fc.array(words(5, 60), { minLength: 3, maxLength: 6 }),
    rows: fc.array(row, { minLength: 45, maxLength: 60 }),
  }),
  { seed: 1, numRuns: 8 },
);
// Each way to lay out a table comes twice, once justified.
const layoutOf = (at) => ({ ruled: at % 2 === 0, repeated: at % 4 < 2, align: at < 4 ? "start" : "justify" });

const HEADER = ["Id", "Risk", "Owner", "Status"];
const plain = (text) => [{ text, style: "" }];
const gridOf = (rows) => [
  HEADER.map(plain),
  ...rows.map(({ risk, owner }, at) => [plain(`R-${at}`), risk, plain(owner), plain("Open")]),
];

const paragraph = (all) =>
  `<text:p text:style-name="P">${all
    .map(({ text, style }) => `<text:span text:style-name="${style}">${markdown.utils.escapeHtml(text)}</text:span>`)
    .join(" ")}</text:p>`;

const NAMESPACES = ["office", "style", "text", "table"]
  .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(" ");

function flatDocument({ prose, rows }, { ruled, repeated, align }) {
  const cell = (all) => `<table:table-cell table:style-name="C">${paragraph(all)}</table:table-cell>`;
  const [head, ...body] = gridOf(rows).map((cells) => `<table:table-row>${cells.map(cell).join("")}</table:table-row>`);
  const style = (name, family, properties) =>
    `<style:style style:name="${name}" style:family="${family}">${properties}</style:style>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES} xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
  office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>
${style("S", "text", '<style:text-properties style:text-line-through-style="solid"/>')}
${style("U", "text", '<style:text-properties style:text-underline-style="solid"/>')}
${style("P", "paragraph", `<style:paragraph-properties fo:text-align="${align}"/>`)}
${style("C", "table-cell", `<style:table-cell-properties fo:padding="0.2cm" fo:border="${ruled ? "0.5pt solid #000000" : "none"}"/>`)}
<style:page-layout style:name="L"><style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm"/></style:page-layout>
</office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="L">
<style:footer><text:p>Page <text:page-number text:select-page="current"/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>${prose.map(paragraph).join("<text:p/>")}<text:p/>
<table:table><table:table-column table:number-columns-repeated="4"/>
${repeated ? `<table:table-header-rows>${head}</table:table-header-rows>` : head}${body.join("")}
</table:table></office:text></office:body></office:document>`;
}

/** Words as they look, with a crossed-out one in brackets. */
const typed = (all) =>
  all
    .map(({ text, style }) => (style === "S" ? `⟦${text}⟧` : text))
    .join(" ")
    .replaceAll("⟧ ⟦", " ");
const shown = ({ children }) =>
  children
    .map(({ type, content }) => ({ s_open: "⟦", s_close: "⟧", softbreak: " ", text: content })[type] ?? `?${type}`)
    .join("")
    .replaceAll("⟧ ⟦", " ");

/** A register as a spreadsheet prints it: no borders, and dates and numbers close against the next cell. */
const SHEET = [
  ["Id", "Score", "Owner", "Due date", "Status"],
  ...documents
    .flatMap(({ rows }) => rows)
    .slice(0, 130)
    .map(({ risk, owner }, at) => [`R-${at}`, `${risk.length}`, owner, `2020-01-${10 + risk.length}`, "Open"]),
];

let saved;
beforeAll(async () => {
  const files = documents.map((each, at) => [`${at}.fodt`, flatDocument(each, layoutOf(at))]);
  saved = await saveAs("pdf", { ...Object.fromEntries(files), "sheet.csv": SHEET.join("\n") });
});

it.each(documents.map((each, at) => ({ ...each, ...layoutOf(at), at })))(
  "reads LibreOffice's PDF $at as it was written (ruled: $ruled, header repeated: $repeated, aligned: $align)",
  async ({ prose, rows, ruled, align, at }) => {
    const upload = { bytes: saved[`${at}.pdf`], contentType: "application/pdf", filename: undefined };
    const { text, notices, tableReport } = await read(upload, {});
    const tokens = markdown.parse(text, {});
    const inside = (...tags) => tokens.filter((_, index) => tags.includes(tokens[index - 1]?.type)).map(shown);
    expect(notices).toEqual([]);
    expect(inside("paragraph_open").slice(0, prose.length)).toEqual(prose.map(typed));
    // Justified cells with no borders have gaps as wide inside as between them, and the reader must say so.
    if (!ruled && align === "justify") {
      expect(tableReport.gaps[0].reason).toContain("could not be read");
      return;
    }
    expect(inside("th_open", "td_open")).toEqual(gridOf(rows).flat().map(typed));
    expect(tableReport).toMatchObject({ gaps: [], unowned: { count: rows.filter(({ owner }) => !owner).length } });
  },
);

it("reads a spreadsheet's PDF as one table, and checks every row", async () => {
  const upload = { bytes: saved["sheet.pdf"], contentType: "application/pdf", filename: undefined };
  const { text, notices, tableReport } = await read(upload, {});
  expect(text).toContain(markdownTable(SHEET.map((cells) => ({ cells }))));
  expect(notices).toEqual([]);
  expect(tableReport).toMatchObject({ gaps: [], unowned: { count: SHEET.filter(([, , owner]) => !owner).length } });
  expect(Object.values(tableReport.openByDay).reduce((sum, count) => sum + count)).toBe(SHEET.length - 1);
});
