import { createDocument } from "@mixmark-io/domino";
import { strToU8, unzipSync, zipSync } from "fflate";
import MarkdownIt from "markdown-it";
import { docx, run } from "./files.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const NAMESPACES = `xmlns:r="${RELATIONS}" xmlns:m="${SCHEMAS}/officeDocument/2006/math"`;

/** A paragraph, from text or the XML of its runs. */
export const paragraph = (content: string, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr>${/^<\w+:/.test(content) ? content : run(content)}</w:p>`;

export const numbered = (text: string, list: number, level = 0, properties = "") =>
  paragraph(text, `${properties}<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`);

export const level = (index: number, format: string, pattern: string, { start = 1, more = "" } = {}) =>
  `<w:lvl w:ilvl="${index}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/>${more}<w:lvlText w:val="${pattern}"/></w:lvl>`;

export const definition = (id: number, ...levels: string[]) =>
  `<w:abstractNum w:abstractNumId="${id}">${levels.join("")}</w:abstractNum>`;

export const list = (id: number, of: number, overrides = "") =>
  `<w:num w:numId="${id}"><w:abstractNumId w:val="${of}"/>${overrides}</w:num>`;

export const startAt = (start: number, index = 0) =>
  `<w:lvlOverride w:ilvl="${index}"><w:startOverride w:val="${start}"/></w:lvlOverride>`;

export const cell = (content: string, properties = "") =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${/^<w:(p|tbl)>/.test(content) ? content : paragraph(content)}</w:tc>`;

export const row = (cells: string[], properties = "") =>
  `<w:tr><w:trPr>${properties}</w:trPr>${cells.map((each) => (each.startsWith("<w:tc>") ? each : cell(each))).join("")}</w:tr>`;

export const table = (...rows: string[]) => `<w:tbl>${rows.join("")}</w:tbl>`;

/**
 * A Word file, from the XML of its body. `parts` is as for `docx`, and `files` gives further files of `word/` whole.
 * The id of the relationship to each is its name.
 */
export function word(body: string[], parts: Record<string, string> = {}, files: Record<string, string | Buffer> = {}) {
  const all = unzipSync(docx([{ xml: body.join("") }], parts));
  const main = Buffer.from(all["word/document.xml"]).toString();
  all["word/document.xml"] = strToU8(main.replace("<w:document ", `<w:document ${NAMESPACES} `));
  for (const [name, content] of Object.entries(files)) all[`word/${name}`] = Buffer.from(content);
  const related = [...new Set(["numbering", ...Object.keys(parts)])]
    .map((name) => [name, name.replace(/\d+$/, ""), `${name}.xml`])
    .concat(Object.keys(files).map((name) => [name, "aFChunk", name]))
    .map(([id, kind, target]) => `<Relationship Id="${id}" Type="${RELATIONS}/${kind}" Target="${target}"/>`);
  all["word/_rels/document.xml.rels"] = strToU8(
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${related.join("")}</Relationships>`,
  );
  return Buffer.from(zipSync(all));
}

/** The page that Markdown renders as, with the numbers of its lists written out. */
export function rendered(markdown: string) {
  const page = createDocument(new MarkdownIt({ html: true }).render(markdown), true);
  for (const ordered of Array.from(page.querySelectorAll("ol"))) {
    for (const [index, item] of Array.from(ordered.children).entries()) {
      const number = Number(ordered.getAttribute("start") ?? 1) + index;
      item.insertBefore(page.createTextNode(`${number}. `), item.firstChild);
    }
  }
  return page;
}

export const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);
