import MarkdownIt from "markdown-it";
import type { Notices } from "../notices.ts";
import type { Row, Table } from "../tables/table.ts";
import { harmlessAmong } from "./comments.ts";
import type { Content } from "./content.ts";
import { noticeHiddenInHtml } from "./html-hidden.ts";
import { parseHtml } from "./html-page.ts";
import { tablesIn } from "./html-tables.ts";

// markdown-it's table rule makes three tokens per cell, too many for a long table, so tables are read from paragraphs.
const blocks = new MarkdownIt({ html: true }).disable(["table", "inline", "lheading"]);
const whole = new MarkdownIt({ html: true }).disable("table");

const cellsOf = (line: string): string[] =>
  line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/);

const isRule = (line: string): boolean =>
  line.includes("|") && cellsOf(line).every((cell) => /^:?-+:?$/.test(cell.trim()));

/** What the checks get. Crossed-out text is no value. */
function withoutMarkup(cell: string): string {
  if (!/[*_`[<&\\~]/.test(cell)) return cell;
  const tokens = whole.parseInline(cell, {})[0]?.children ?? [];
  let struck = false;
  return tokens
    .map(({ type, content }) => {
      const tag = type === "html_inline" ? content : "";
      if (type === "s_open" || /^<(s|strike|del)[\s>]|line-through/i.test(tag)) struck = true;
      if (type === "s_close" || /^<\/(s|strike|del|span)>/i.test(tag)) struck = false;
      return struck || /^<\/(s|strike|del)>/i.test(tag) ? "" : tag ? " " : content;
    })
    .join("");
}

export function readMarkdown(text: string, notices: Notices): Content {
  const harmless = harmlessAmong([]);
  for (const [, words = ""] of text.matchAll(/^ {0,3}\[[^\]\n]{1,100}\]: *(?:#|<>) +(.+)/gm)) {
    if (!harmless(words)) notices.addWords("comment", "The file holds a comment. A model reads it.", words);
  }
  // A link's title, inline or in a definition, and a picture's description long enough to be a sentence.
  const unshown = [
    /\]\([^\s)]{0,2000} +["']([^\n]{1,2000}?)["']\)/g,
    /^ {0,3}\[[^\]\n]{1,100}\]: *[^\s#<]\S* +["'(](.+).$/gm,
    /!\[([^\]\n]{40,2000})\]/g,
  ];
  for (const [, words = ""] of unshown.flatMap((pattern) => [...text.matchAll(pattern)])) {
    notices.addWords(
      "hidden_text",
      "A link or picture has text that is not shown on the page. A model reads it.",
      words,
    );
  }
  const tables: Table[] = [];
  if (/<[a-z!]/i.test(text)) {
    const page = parseHtml(whole.render(text));
    noticeHiddenInHtml(page, notices, "served");
    for (const table of tablesIn(page)) tables.push({ ...table, name: `HTML ${table.name}` });
  }
  if (!text.includes("|")) return { text, tables, prose: true };

  let prose = false;
  blocks.parse(text, {}).forEach(({ content, type, map }, index, tokens) => {
    if (!content || tokens[index - 1]?.type === "heading_open") return;
    const lines = content.split("\n");
    const rule = type === "inline" ? lines.findIndex(isRule) : -1;
    if (rule !== 1) prose = true;
    if (rule < 1) return;
    const rows = lines.flatMap((line, at): Row[] =>
      at < rule - 1 || at === rule
        ? []
        : [{ number: (map?.[0] ?? 0) + at + 1, cells: cellsOf(line).map(withoutMarkup) }],
    );
    tables.push({ unit: "line", rows });
  });
  return { text, tables, prose };
}
