import type { Account } from "./docx-account.ts";
import { valueAt } from "./docx-styles.ts";
import { MARK } from "./html-page.ts";
import { child, wordsIn, type XmlNode } from "./xml.ts";

interface Cell {
  html: string;
  width: number;
  height: number;
  source?: XmlNode;
}

/** Word's own limit is 63. */
const MAX_COLUMNS = 1_000;

const columns = (value: string | undefined): number =>
  Math.min(Math.max(Math.trunc(Number(value)) || 0, 0), MAX_COLUMNS);

const continues = (cell: XmlNode, merge: string): boolean =>
  Boolean(child(cell, "tcPr", merge)) && valueAt(cell, "tcPr", merge) !== "restart";

/** Rows or cells, also inside a content control, which may be showing its prompt. */
function within(parent: XmlNode, name: string, prompt: boolean): [XmlNode, boolean][] {
  return parent.children.flatMap((each): [XmlNode, boolean][] =>
    each.name === name ? [[each, prompt]] : within(each, name, prompt || showsPrompt(each)),
  );
}

export const showsPrompt = (node: XmlNode): boolean => {
  const flag = child(node, "sdtPr", "showingPlcHdr");
  return Boolean(flag) && !/^(0|false|off)$/.test(valueAt(flag) ?? "") && !child(node, "sdtPr", "checkbox");
};

export interface CellPlace {
  prompt: boolean;
  firstRow: boolean;
}

/** A Word table as an HTML table in which every cell is in its column of the grid. */
export function tableHtml(
  table: XmlNode,
  account: Account,
  contentOf: (cell: XmlNode, place: CellPlace) => string,
): string {
  const rows: Cell[][] = [];
  let above: Cell[] = [];
  let fault = "";
  for (const [row, promptRow] of within(table, "tr", false)) {
    if (child(row, "trPr", "del")) continue;
    let column = columns(valueAt(row, "trPr", "gridBefore"));
    const cells: Cell[] = Array.from({ length: column }, () => ({ html: "", width: 1, height: 1 }));
    const starts: Cell[] = [];
    for (const [cell, prompt] of within(row, "tc", promptRow)) {
      if (child(cell, "tcPr", "cellDel")) continue;
      const width = columns(valueAt(cell, "tcPr", "gridSpan")) || 1;
      const upper = continues(cell, "vMerge") ? above[column] : undefined;
      const left = continues(cell, "hMerge") ? cells.at(-1) : undefined;
      // Word does not show a covered cell's text, and some programs fill it with a copy.
      const covering = (upper ?? left)?.source;
      if (covering && wordsIn(covering) === wordsIn(cell)) account.settle(cell);
      if (upper) {
        upper.height += 1;
        starts[column] = upper;
        if (upper.width > width && !child(cell, "tcPr", "hMerge"))
          fault ||= `merged cells overlap in row ${rows.length + 1}`;
        for (let extra = upper.width; extra < width; extra += 1) cells.push({ html: "", width: 1, height: 1 });
      } else if (continues(cell, "hMerge") && continues(cell, "vMerge")) {
        // It is inside a block that its neighbours have already merged.
      } else if (left) left.width += width;
      else {
        const own = { html: contentOf(cell, { prompt, firstRow: rows.length === 0 }), width, height: 1, source: cell };
        starts[column] = own;
        cells.push(own);
      }
      column += width;
    }
    above = starts;
    rows.push(cells);
  }
  const td = ({ html, width, height }: Cell): string =>
    `<td${width > 1 ? ` colspan="${width}"` : ""}${height > 1 ? ` rowspan="${height}"` : ""}>${html}</td>`;
  return `<table${fault && ` ${MARK.fault}="${fault}"`}>${rows.map((cells) => `<tr>${cells.map(td).join("")}</tr>`).join("")}</table>`;
}
