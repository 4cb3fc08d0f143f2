import { select } from "./html.ts";

// mammoth starts every run of numbered paragraphs at 1, although Word counts on past the text between them. So each
// paragraph's number travels through it as text, between two noncharacters that no document holds.
const MARK = /\ufdd0(\d+)\ufdd1/g;

const NUMBERED = /<w:numPr>(.{0,400}?)<\/w:numPr>.{0,4000}?<\/w:pPr>/gs;

export function markNumbers(xml: string): string {
  const lists = new Map<string, number[]>();
  return xml.replace(NUMBERED, (properties, numbering: string) => {
    const list = /<w:numId w:val="(\d+)"/.exec(numbering)?.[1] ?? "";
    const level = Number(/<w:ilvl w:val="(\d)"/.exec(numbering)?.[1] ?? 0);
    // A paragraph restarts the levels below its own.
    const counts = (lists.get(list) ?? []).slice(0, level + 1);
    counts[level] = (counts[level] ?? 0) + 1;
    lists.set(list, counts);
    return `${properties}<w:r><w:t>\ufdd0${counts[level]}\ufdd1</w:t></w:r>`;
  });
}

/** Starts each list at its first item's number, and removes the marks. */
export function applyNumbers(page: Document): void {
  for (const list of select(page, "ol")) {
    const start = /^\ufdd0(\d+)/.exec(list.firstElementChild?.textContent ?? "")?.[1];
    if (start) list.setAttribute("start", start);
  }
  const unmark = (node: Node): void => {
    if (node.nodeType === node.TEXT_NODE) node.nodeValue = node.nodeValue?.replace(MARK, "") ?? "";
    for (let next = node.firstChild; next; next = next.nextSibling) unmark(next);
  };
  unmark(page.body);
}
