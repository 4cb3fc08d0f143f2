import { createDocument } from "@mixmark-io/domino";
import TurndownService from "turndown";
import { checkCellCount, markdownTable, type Row, type Table } from "../tables/table.ts";
import type { Content } from "./content.ts";

export const parseHtml = (html: string): Document => createDocument(html, true);

export const select = (root: ParentNode, selector: string): Element[] => Array.from(root.querySelectorAll(selector));

export const NEVER_TEXT = "script, style, template, noscript, iframe, object, svg, title";

/** Marks where a table goes, because turndown cannot write tables. */
const TABLE_MARK = "data-countersign-table";

const BLOCKS = /^(P|DIV|LI|BR|H\d|TD|TH|TR)$/;

/** An element's words, with a space wherever a browser would break the line. */
export function plainText(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return node.nodeValue ?? "";
  let text = "";
  for (let next = node.firstChild; next; next = next.nextSibling) text += plainText(next);
  return BLOCKS.test(node.nodeName) ? ` ${text} ` : text;
}

const span = (cell: Element, name: string): number =>
  Math.min(Math.max(Number.parseInt(cell.getAttribute(name) ?? "", 10) || 1, 1), 1_000);

/** A table's cells in their columns. A merged cell's text appears only in its first position. */
function gridOf(table: Element, textOf: (cell: Element) => string): Row[] {
  const reaching: { text: string; lastRow: number }[] = [];
  let count = 0;
  return select(table, "tr").map((tr, index) => {
    const row: Row & Required<Pick<Row, "inherited">> = { number: index + 1, cells: [], inherited: [] };
    const skipMerged = (): void => {
      for (
        let above = reaching[row.cells.length];
        above && above.lastRow >= index;
        above = reaching[row.cells.length]
      ) {
        row.inherited[row.cells.length] = above.text;
        row.cells.push("");
      }
    };
    for (let cell = tr.firstElementChild; cell; cell = cell.nextElementSibling) {
      skipMerged();
      const merged = { text: textOf(cell).trim(), lastRow: index + span(cell, "rowspan") - 1 };
      for (let column = 0; column < span(cell, "colspan"); column += 1) {
        reaching[row.cells.length] = merged;
        row.cells.push(column === 0 ? merged.text : "");
      }
    }
    skipMerged();
    count += row.cells.length;
    checkCellCount(count);
    return row;
  });
}

/** A table with one cell, or with a table inside, only lays out the page. */
const dataTables = (page: Document): Element[] =>
  select(page, "table").filter((table) => !table.querySelector("table") && select(table, "td, th").length > 1);

export function tablesIn(page: Document): Table[] {
  return dataTables(page).map((table, index) => ({ name: `table ${index + 1}`, rows: gridOf(table, plainText) }));
}

function converter(): TurndownService {
  const turndown = new TurndownService({
    headingStyle: "atx",
    bulletListMarker: "-",
    codeBlockStyle: "fenced",
    br: "",
  });
  // People search for and quote this text, so only what would turn into a heading, a tag or an image is escaped.
  // Emphasis would split phrases, and a link's target and a picture's description are words that no reader sees.
  turndown.escape = (text) => text.replace(/^(?=#+ |```)|(?=<[a-z!/])|(?<=!)(?=\[)/gi, "\\");
  return (
    turndown
      .addRule("words", { filter: ["a", "b", "strong", "i", "em"], replacement: (content) => content })
      .addRule("struck", { filter: ["s", "del"], replacement: (content) => `~~${content}~~` })
      // Run together, "4" and a raised "1" would read as 41. A footnote's mark has brackets already.
      .addRule("raised", {
        filter: "sup",
        replacement: (content) => (/^(\[|st$|nd$|rd$|th$|$)/.test(content) ? content : `^${content}`),
      })
      .addRule("picture", { filter: "img", replacement: () => "" })
      .addRule("checkbox", {
        filter: (node) => node.nodeName === "INPUT" && node.getAttribute("type") === "checkbox",
        replacement: (_content, box) => (box.hasAttribute("checked") ? "☒" : "☐"),
      })
  );
}

/** Converts a page to Markdown. It modifies `page`. */
export function htmlToMarkdown(page: Document): Content {
  for (const element of select(page, NEVER_TEXT)) element.remove();
  const pictures = Boolean(page.querySelector("img"));
  const tables = tablesIn(page);
  const turndown = converter();
  const cellText = (cell: Element): string =>
    cell.querySelector("li, input, s, del, sup")
      ? turndown.turndown(cell as HTMLElement)
      : turndown.escape(plainText(cell));
  const written = dataTables(page).map((table, index) => {
    const caption = table.querySelector("caption");
    const markdown = [caption ? cellText(caption).trim() : "", markdownTable(gridOf(table, cellText))].join("\n\n");
    const marker = page.createElement("hr");
    marker.setAttribute(TABLE_MARK, String(index));
    table.replaceWith(marker);
    return markdown;
  });
  const headings = select(page, "h1, h2, h3, h4, h5, h6").map(plainText).join("");
  const letters = (text: string): number => text.replace(/\s/g, "").length;
  const prose = letters(plainText(page.body)) > letters(headings);
  turndown.addRule("table", {
    filter: (node) => node.hasAttribute(TABLE_MARK),
    replacement: (_content, marker) => `\n\n${written[Number(marker.getAttribute(TABLE_MARK))]?.trim() ?? ""}\n\n`,
  });
  const text = turndown.turndown(page.body).replaceAll("\u00a0", " ").replaceAll("\u00ad", "");
  return { text, tables, prose, pictures };
}
