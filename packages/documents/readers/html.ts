import TurndownService from "turndown";
import type { Notices } from "../notices.ts";
import type { Content } from "./content.ts";
import { noticeHiddenInHtml } from "./html-hidden.ts";
import { BLOCKS, childrenOf, isStruck, MARK, parseHtml, plainText, select } from "./html-page.ts";
import { applyAppearance } from "./html-shown.ts";
import { dataTables, orderParts, tableMarkdown, tablesIn } from "./html-tables.ts";
import { noticeMissing } from "./left-out.ts";
import { escapeLineStart, inlineMarkdown, type Piece } from "./markdown-text.ts";

const HEADINGS = "h1, h2, h3, h4, h5, h6";

/** Run together, "4" and a raised "1" would read as 41. */
function spellShifted(page: Document): void {
  for (const element of select(page, "sup, sub")) {
    const text = plainText(element).trim();
    const raised = element.nodeName === "SUP";
    if (raised && /^(\[.*\]|[\d,*†‡]+)$/.test(text)) element.setAttribute(MARK.aside, "");
    const plain = raised
      ? /^(\[|(st|nd|rd|th|[®™©*†‡]*)$)/.test(text)
      : !(/^\d/.test(text) && /\d$/.test(element.previousSibling?.textContent ?? ""));
    if (plain) continue;
    const grouped = /.[\s+*/−-]/.test(text) || /^\d/.test(element.nextSibling?.textContent ?? "");
    element.insertBefore(page.createTextNode(`${raised ? "^" : "_"}${grouped ? "(" : ""}`), element.firstChild);
    if (grouped) element.appendChild(page.createTextNode(")"));
  }
}

/** Markdown numbers a list itself, so an item whose number it would not give is a paragraph that starts with it. */
function chooseMarkers(page: Document): void {
  for (const item of select(page, "li")) {
    const label = item.getAttribute(MARK.label);
    const before = item.previousElementSibling ?? item.parentElement?.previousElementSibling?.lastElementChild;
    const previous = Number.parseInt(before?.getAttribute(MARK.marker) ?? "", 10);
    const native =
      /^(0|[1-9]\d{0,8})\.$/.test(label ?? "") &&
      (Number.isNaN(previous) || label === `${previous + 1}.`) &&
      plainText(item).trim() !== "";
    item.setAttribute(MARK.marker, label === null ? "-" : native ? label : "");
    if (label === null || native) continue;
    const first = item.firstElementChild;
    const opening =
      first && /^(P|DIV|H\d)$/.test(first.nodeName) && !first.previousSibling?.textContent?.trim() ? first : item;
    opening.insertBefore(page.createTextNode(`${label} `), opening.firstChild);
  }
}

/** Rewrites each line's text as Markdown. Markup can form across elements, so a line is escaped as a whole. */
function escapeLines(page: Document): void {
  let line: (Piece & { node: Node })[] = [];
  let atStart = true;
  const flush = (heading: boolean): void => {
    const written = inlineMarkdown(line);
    const first = line.find(({ text }) => text.trim());
    if (first) {
      for (const { node } of line) node.nodeValue = "";
      first.node.nodeValue = heading
        ? written.replace(/(?<= )#+ ?$/, "\\$&")
        : atStart
          ? escapeLineStart(written)
          : written;
    }
    line = [];
  };
  const visit = (node: Node, struck: boolean, heading: boolean): void => {
    if (node.nodeType === node.TEXT_NODE) line.push({ node, text: node.nodeValue ?? "", struck });
    if (node.nodeType !== node.ELEMENT_NODE) return;
    const element = node as Element;
    const crossed = struck || isStruck(element);
    const block = BLOCKS.test(node.nodeName);
    const code =
      /^(CODE|PRE)$/.test(node.nodeName) && !crossed && !element.querySelector(`s, strike, del, hr, [${MARK.struck}]`);
    if (block || code) flush(heading);
    if (code) {
      element.setAttribute(MARK.marker, "`");
      atStart = block;
      return;
    }
    const inHeading = heading || /^H\d$/.test(node.nodeName);
    if (block) atStart = true;
    for (let next = node.firstChild; next; next = next.nextSibling) visit(next, crossed, inHeading);
    if (!block) return;
    flush(inHeading);
    atStart = true;
  };
  visit(page.body, false, false);
  flush(false);
}

function listItem(content: string, item: HTMLElement): string {
  const marker = item.getAttribute(MARK.marker);
  if (!marker) return `\n\n${content}\n\n`;
  const prefix = `${marker}  `.padEnd(4);
  // CommonMark §5.2: only a list that starts at 1 can interrupt a paragraph.
  const gap = !item.previousElementSibling && !/^(-|1\.)$/.test(marker) ? "\n\n" : "";
  return `${gap}${prefix}${content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(prefix.length)}`)}\n`;
}

function fenced(pre: HTMLElement): string {
  const code = plainText(pre, "\n").replace(/^\n+/, "").trimEnd();
  const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `\n\n${fence}\n${code}\n${fence}\n\n`;
}

function converter(tables: string[]): TurndownService {
  const turndown = new TurndownService({ headingStyle: "atx", br: "" });
  turndown.escape = (text) => text;
  return (
    turndown
      // Emphasis would split phrases, and a link's target and a picture's description are words that no reader sees.
      .addRule("words", { filter: ["a", "b", "strong", "i", "em", "img"], replacement: (content) => content })
      .addRule("struck code", {
        filter: (node) => node.nodeName === "CODE" && !node.hasAttribute(MARK.marker),
        replacement: (content) => content,
      })
      .addRule("code", {
        filter: "pre",
        replacement: (content, pre) => (pre.hasAttribute(MARK.marker) ? fenced(pre) : `\n\n${content}\n\n`),
      })
      .addRule("item", { filter: "li", replacement: listItem })
      .addRule("table", {
        filter: (node) => node.hasAttribute(MARK.table),
        replacement: (_content, marker) => `\n\n${tables[Number(marker.getAttribute(MARK.table))] ?? ""}\n\n`,
      })
  );
}

function textsIn(node: Node, reworded: Map<Node, string>, texts: string[] = []): string[] {
  const own = node.nodeType === node.TEXT_NODE ? (node.nodeValue ?? "") : reworded.get(node);
  if (own !== undefined) texts.push(own);
  else for (let next = node.firstChild; next; next = next.nextSibling) textsIn(next, reworded, texts);
  return texts;
}

/** Converts a page without styles or scripts to Markdown, and reports any text that is lost. It modifies `page`. */
export function htmlToMarkdown(page: Document, notices: Notices): Content {
  const pictures = Boolean(page.querySelector("img"));
  spellShifted(page);
  for (const table of select(page, "table")) orderParts(table);
  for (const heading of select(page, HEADINGS))
    for (const lineBreak of select(heading, "br")) lineBreak.replaceWith(" ");
  const tables = tablesIn(page);
  const outermost: Element[] = [];
  for (const table of dataTables(page)) if (!outermost.at(-1)?.contains(table)) outermost.push(table);
  const reworded = new Map<Node, string>();
  const written = outermost.map((table) => tableMarkdown(table, reworded));
  const held = textsIn(page.body, reworded);
  for (const [index, table] of outermost.entries()) {
    const marker = page.createElement("hr");
    marker.setAttribute(MARK.table, String(index));
    for (const caption of childrenOf(table, /^CAPTION$/)) table.before(caption);
    table.replaceWith(marker);
  }
  const letters = (nodes: Node[]): number =>
    nodes
      .map((node) => plainText(node))
      .join("")
      .replace(/\s/g, "").length;
  const prose = letters([page.body]) > letters(select(page, `${HEADINGS}, p[${MARK.aside}]`));
  chooseMarkers(page);
  escapeLines(page);
  const text = converter(written).turndown(page.body).replaceAll("\u00a0", " ");
  noticeMissing(held, text, notices);
  return { text, tables, prose, pictures };
}

/** A page as a browser shows it, with notices of what it hides. */
export function shownPage(html: string, notices: Notices): Document {
  const page = parseHtml(html);
  noticeHiddenInHtml(page, notices, "dropped");
  applyAppearance(page, notices);
  return page;
}

export const readHtml = (html: string, notices: Notices): Content => htmlToMarkdown(shownPage(html, notices), notices);
