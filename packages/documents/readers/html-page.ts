import { createDocument } from "@mixmark-io/domino";

export const parseHtml = (html: string): Document => createDocument(html, true);

export const select = (root: ParentNode, selector: string): Element[] => Array.from(root.querySelectorAll(selector));

export function childrenOf(parent: Element, name: RegExp): Element[] {
  const found: Element[] = [];
  for (let next = parent.firstElementChild; next; next = next.nextElementSibling) {
    if (name.test(next.nodeName)) found.push(next);
  }
  return found;
}

export const escapeHtml = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

export const NEVER_TEXT = "script, style, template, noscript, noembed, noframes, iframe, object, title";

/** Attributes by which one step of reading tells the next how an element looks. */
export const MARK = {
  struck: "data-countersign-struck",
  /** A list item's number as it is shown, such as `(b)`. A bullet has none. */
  label: "data-countersign-label",
  /** What opens a list item in Markdown. It is empty if the item is written as a paragraph. */
  marker: "data-countersign-marker",
  /** Served, but no part of a cell's value: a prompt, a note's mark, a page header. */
  aside: "data-countersign-aside",
  /** Why a table's grid is in doubt. */
  fault: "data-countersign-fault",
  /** Where a table goes, because turndown cannot write tables. */
  table: "data-countersign-table",
};

export const BLOCKS =
  /^(ADDRESS|ARTICLE|ASIDE|BLOCKQUOTE|BR|CAPTION|CENTER|D[DLT]|DIV|FIELDSET|FIG(CAPTION|URE)|FOOTER|FORM|H[1-6R]|HEADER|LI|MAIN|NAV|[OU]L|P|PRE|SECTION|TABLE|T[DHR])$/;

export const isStruck = (element: Element): boolean =>
  /^(S|STRIKE|DEL)$/.test(element.nodeName) || element.hasAttribute(MARK.struck);

/** An element's words, with `lineBreak` wherever a browser would break the line. */
export function plainText(node: Node, lineBreak = " "): string {
  if (node.nodeType === node.TEXT_NODE) return node.nodeValue ?? "";
  if (node.nodeName === "BR") return lineBreak;
  let text = "";
  for (let next = node.firstChild; next; next = next.nextSibling) text += plainText(next, lineBreak);
  return BLOCKS.test(node.nodeName) ? `${lineBreak}${text}${lineBreak}` : text;
}
