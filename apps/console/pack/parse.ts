import MarkdownIt, { type StateInline, type Token } from "markdown-it";
import { unquote } from "#core";
import { raggedTable } from "./ragged-table.ts";

/** Neighbouring lines of a pack that have one author. */
export interface Run {
  modelWritten: boolean;
  line: number;
  text: string;
}

export interface Passage extends Run {
  /** Who wrote a quoted passage. The console shows it as the block's label. */
  authorship?: string;
  /** The text without its quote marks. */
  source: string;
  /** Absent if formatting would lose something, and then the source is shown. */
  tokens: Token[] | undefined;
}

const MAX_NESTING = 12;
/** Markdown's own characters, which formatting may remove. Every other character must appear on the page. */
const SYNTAX = /[ \t\n>#*_`~|:+\-=\\.)]/g;
const LINK_TARGET = /\]\([^()\n]*\)/y;

/** Keeps the underscores and stars of an address from being read as emphasis. */
function linkTarget(state: StateInline, silent: boolean): boolean {
  LINK_TARGET.lastIndex = state.pos;
  const target = LINK_TARGET.exec(state.src)?.[0];
  if (!target) return false;
  if (!silent) state.pending += target;
  state.pos += target.length;
  return true;
}

// These rules would hide their source or fetch from the network. With them off, it is shown as plain text.
const markdown = new MarkdownIt({ html: false }).disable(["link", "image", "autolink", "reference", "entity"]);
markdown.block.ruler.before("table", "ragged_table", raggedTable);
markdown.inline.ruler.push("link_target", linkTarget);

const tooDeep = ({ level, children }: Token): boolean => level > MAX_NESTING || Boolean(children?.some(tooDeep));

function shownBy({ type, info, content, children }: Token): string {
  if (children) return children.map(shownBy).join("");
  return type === "fence" || type === "list_item_open" ? info + content : content;
}

export function faithfulTokens(source: string): Token[] | undefined {
  const tokens = markdown.parse(source, {});
  if (tokens.some(tooDeep)) return undefined;
  return tokens.map(shownBy).join("").replace(SYNTAX, "") === source.replace(SYNTAX, "") ? tokens : undefined;
}

/** A line's author is decided by its first character, so no quirk of Markdown can move text out of a quote. */
export function splitByAuthor(content: string): Run[] {
  const runs: Run[] = [];
  content.split(/(?<=\n)/).forEach((text, line) => {
    const modelWritten = text.startsWith(">");
    const last = runs.at(-1);
    if (last?.modelWritten === modelWritten) last.text += text;
    else runs.push({ modelWritten, line, text });
  });
  return runs;
}

export function parsePack(content: string): Passage[] {
  return splitByAuthor(content).map((run) => {
    const said = run.modelWritten ? unquote(run.text) : { source: run.text };
    return { ...run, ...said, tokens: faithfulTokens(said.source) };
  });
}
