import { headerOf } from "../tables/header.ts";
import { checkCellCount, filledCount, markdownTable, type Row, type Table } from "../tables/table.ts";
import { BLOCKS, childrenOf, isStruck, MARK, select } from "./html-page.ts";
import { escapeLineStart, inlineMarkdown, type Piece } from "./markdown-text.ts";

const MAX_COLUMN_SPAN = 1_000;

const cellsOf = (row: Element): Element[] => childrenOf(row, /^T[DH]$/);
const groupsOf = (table: Element): Element[][] =>
  childrenOf(table, /^T(HEAD|BODY|FOOT)$/).map((group) => childrenOf(group, /^TR$/));

/** A cell on one line. A table inside it has " / " between its cells and "; " between its rows. */
function piecesOf(cell: Element): (Piece & { aside: boolean })[] {
  const pieces: (Piece & { aside: boolean })[] = [];
  const visit = (node: Node, struck: boolean, aside: boolean): void => {
    if (node.nodeType === node.TEXT_NODE) pieces.push({ text: node.nodeValue ?? "", struck, aside });
    if (node.nodeType !== node.ELEMENT_NODE) return;
    const element = node as Element;
    const name = node === cell ? "" : node.nodeName;
    if (BLOCKS.test(name)) pieces.push({ text: " ", struck, aside: false });
    if (/^T[DHR]$/.test(name) && element.previousElementSibling) {
      pieces.push({ text: name === "TR" ? "; " : "/ ", struck, aside: true });
    }
    if (name === "LI") {
      const label = element.getAttribute(MARK.label);
      pieces.push({ text: `${label ?? "-"} `, struck, aside: !label || Boolean(element.textContent?.trim()) });
    }
    for (let next = node.firstChild; next; next = next.nextSibling) {
      visit(next, struck || isStruck(element), aside || element.hasAttribute(MARK.aside));
    }
    if (BLOCKS.test(name)) pieces.push({ text: " ", struck, aside: false });
  };
  let struck = false;
  for (let outer = cell.parentElement; outer; outer = outer.parentElement) struck ||= isStruck(outer);
  visit(cell, struck, false);
  return pieces;
}

const markdownOf = (cell: Element): string => inlineMarkdown(piecesOf(cell)).trim();

/** What the checks get: crossed-out text and prompts are no values. */
const valueOfCell = (cell: Element): string =>
  piecesOf(cell)
    .map(({ text, struck, aside }) => (struck || aside ? text.replace(/\S/g, "") : text))
    .join("")
    .replaceAll("\u00ad", "")
    .replace(/\s+/g, " ")
    .trim();

/** A table's cells in their columns. A merged cell's text appears only in its first position. */
function gridOf(table: Element, textOf: (cell: Element) => string): Pick<Table, "rows" | "fault"> {
  const rows: Row[] = [];
  let fault = table.getAttribute(MARK.fault) ?? undefined;
  let count = 0;
  for (const group of groupsOf(table)) {
    // HTML §4.9.12: a merged cell ends with its group of rows, and a rowspan of 0 reaches that end.
    const reaching: { text: string; lastRow: number }[] = [];
    for (const [index, tr] of group.entries()) {
      const [cells, inherited, spans]: [string[], string[], number[]] = [[], [], []];
      const taken = (column: number): boolean => (reaching[column]?.lastRow ?? -1) >= index;
      for (const [column, above] of reaching.entries()) if (above && taken(column)) inherited[column] = above.text;
      for (const cell of cellsOf(tr)) {
        while (taken(cells.length)) cells.push("");
        const given = (name: string): number => Number.parseInt(cell.getAttribute(name) ?? "", 10);
        const width = Math.min(Math.max(given("colspan") || 1, 1), MAX_COLUMN_SPAN);
        const height = given("rowspan") === 0 ? group.length : Math.max(given("rowspan") || 1, 1);
        const merged = { text: textOf(cell), lastRow: index + height - 1 };
        if (width > 1) spans[cells.length] = width;
        for (let column = 0; column < width; column += 1) {
          if (taken(cells.length)) fault ??= `merged cells overlap in row ${rows.length + 1}`;
          reaching[cells.length] = merged;
          cells.push(column === 0 ? merged.text : "");
        }
      }
      while (cells.length < inherited.length) cells.push("");
      count += cells.length;
      checkCellCount(count);
      rows.push({ number: rows.length + 1, cells, inherited, ...(spans.length > 0 && { spans }) });
    }
  }
  return { rows, ...(fault && { fault }) };
}

/** A table only lays out the page if it has one cell, or if it holds a table and has no plain row of several cells. */
function holdsData(table: Element): boolean {
  const rows = groupsOf(table).flat();
  if (!table.querySelector("table")) return rows.flatMap(cellsOf).length > 1;
  return (
    table.getAttribute("role") !== "presentation" &&
    rows.some((row) => cellsOf(row).length > 1 && !row.querySelector("table"))
  );
}

/** The tables that hold data, each before those inside it. */
export const dataTables = (page: Document): Element[] => select(page, "table").filter(holdsData);

export function tablesIn(page: Document): Table[] {
  return dataTables(page).map((table, index) => {
    const name = `table ${index + 1}`;
    const { rows, fault } = gridOf(table, valueOfCell);
    return { name, rows, ...(fault && { fault: `${fault} of ${name}` }) };
  });
}

/** Puts a table's parts in the order in which a browser shows them. */
export function orderParts(table: Element): void {
  for (const part of [...childrenOf(table, /^THEAD$/).slice(0, 1), ...childrenOf(table, /^CAPTION$/).reverse()]) {
    if (part !== table.firstChild) table.insertBefore(part, table.firstChild);
  }
  for (const foot of childrenOf(table, /^TFOOT$/).slice(0, 1)) table.appendChild(foot);
}

/**
 * Markdown has one row for a header, so merged titles go above the table, and a header of several rows is joined.
 * `reworded` gets the words of the rows that were joined, which no longer come in their order.
 */
export function tableMarkdown(table: Element, reworded: Map<Node, string>): string {
  const rows = gridOf(table, markdownOf).rows.filter(filledCount);
  const width = rows.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  const start = Math.max(
    rows.findIndex(({ spans }) => spans?.[0] !== width),
    0,
  );
  const titles = rows.splice(0, start).map(({ cells }) => escapeLineStart(cells[0] ?? ""));
  const { index, depth, names } = headerOf(rows);
  if (index > 0 || depth < 2 || !rows[0]?.spans) return [...titles, markdownTable(rows)].join("\n\n");
  const elements = groupsOf(table).flat();
  for (const [at, { number }] of rows.splice(0, depth).entries()) {
    reworded.set(elements[number - 1] ?? table, at === 0 ? names.join("") : "");
  }
  return [...titles, markdownTable([{ cells: names }, ...rows])].join("\n\n");
}
