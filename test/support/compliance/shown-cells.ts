import { createDocument } from "@mixmark-io/domino";
import MarkdownIt from "markdown-it";
import { Parser } from "saxen";

// In the cells that these functions give, what is crossed out stands between ⟦ and ⟧.
const crossedOut = (text: string) => text.replace(/\S(.*\S)?/s, "⟦$&⟧");

const tidied = (text: string) =>
  text
    .replace(/⟧(\s*)⟦/g, "$1")
    .replace(/\s*([⟦⟧])\s*/g, "$1")
    .replace(/\s+/g, " ")
    .trim();

function textOf(node): string {
  if (node.nodeType === 3) return node.data;
  const inner = Array.from(node.childNodes, textOf).join("");
  return node.nodeName === "S" ? crossedOut(inner) : inner;
}

/** The rows of a page's tables. A paragraph is a row of one cell. */
export const rowsInPage = (html: string): string[][] =>
  Array.from(createDocument(html, true).querySelectorAll("tr, p"), (node) =>
    Array.from(node.nodeName === "P" ? [node] : node.cells, (cell) => tidied(textOf(cell))),
  );

export const rowsServed = (markdown: string) => rowsInPage(new MarkdownIt({ html: true }).render(markdown));

/** LibreOffice's own ISO date, as exact as the cell's format. A time or a weekday alone has none. */
function isoDate(stored: string | undefined, shows: Set<string> | undefined) {
  if (!stored || !shows?.has("month") || !(shows.has("day") || shows.has("year"))) return undefined;
  const moment = new Date(Math.round(Date.parse(stored.includes("T") ? `${stored}Z` : stored) / 1000) * 1000).toJSON();
  return moment.slice(0, shows.has("hours") ? 19 : shows.has("day") ? 10 : 7).replace("T00:00:00", "");
}

/** The rows that hold something in a workbook that LibreOffice saved as flat ODS, which has each cell's shown text. */
export function rowsShown(fods: string): string[][] {
  const styles = {};
  const rows = [];
  const open = [];
  let columns = [];
  const within = (name) => open.findLast((node) => node.name === name);
  const styled = (name, key) => name && (styles[name]?.[key] ?? styled(styles[name]?.["style:parent-style-name"], key));
  const repeats = (node) => Math.min(Number(node["table:number-columns-repeated"] ?? 1), 1024);
  const styleOf = (cell) => cell["table:style-name"] ?? columns[within("table:table-row").cells.length];
  function write(text) {
    const cell = within("table:table-cell");
    if (!cell || open[open.indexOf(cell) + 1]?.name !== "text:p") return;
    const line = styled(within("text:span")?.["text:style-name"], "line") ?? styled(styleOf(cell), "line") ?? "none";
    cell.text += line === "none" ? text : crossedOut(text);
  }
  const parser = new Parser();
  parser.on("openTag", (name, attributes) => {
    const node = { ...attributes(), name, text: "", cells: [], shows: new Set() };
    open.push(node);
    if (node["style:name"]) styles[node["style:name"]] = node;
    if (name === "style:text-properties") open.at(-2).line = node["style:text-line-through-type"];
    if (name.startsWith("number:")) open.at(-2).shows.add(name.slice("number:".length));
    if (name === "table:table") columns = [];
    if (name === "table:table-column")
      columns.push(...Array(repeats(node)).fill(node["table:default-cell-style-name"]));
    if (["text:p", "text:s", "text:tab", "text:line-break"].includes(name)) write(" ");
  });
  parser.on("text", (text, decode) => write(decode(text)));
  parser.on("closeTag", () => {
    const node = open.pop();
    if (node.name.endsWith("table-cell") && within("table:table-row")) {
      const date = isoDate(node["office:date-value"], styles[styled(styleOf(node), "style:data-style-name")]?.shows);
      const text = date ? (node.text.includes("⟦") ? crossedOut(date) : date) : tidied(node.text);
      within("table:table-row").cells.push(...Array(repeats(node)).fill(text));
    }
    // A chart holds a table of its own.
    if (node.name === "table:table-row" && node.cells.some(Boolean) && !within("draw:frame")) {
      rows.push(...Array(Number(node["table:number-rows-repeated"] ?? 1)).fill(node.cells));
    }
  });
  parser.parse(fods);
  return rows;
}
