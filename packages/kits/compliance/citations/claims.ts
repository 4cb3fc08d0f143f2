import MarkdownIt from "markdown-it";
import { CITATION_MARK, type ClaimView, citedIn } from "#api";

export interface Claim extends ClaimView {
  /** A heading or a table's header, which needs no citation. */
  isLabel: boolean;
}

const markdown = new MarkdownIt({ html: false }).disable(["inline", "reference"]);

/** Each paragraph, list item, table row, code block and heading of some Markdown. */
export function claimsIn(source: string): Claim[] {
  const claims: Claim[] = [];
  const lines = source.split(/\r\n?|\n/);
  const add = (written: string, isLabel: boolean): void => {
    const text = written.replace(CITATION_MARK, "").replace(/\s+/g, " ").trim();
    const citations = citedIn(written);
    const last = claims.at(-1);
    if (/[\p{L}\p{N}]/u.test(text)) claims.push({ text, citations, isLabel });
    // Marks on a line of their own belong to what came before.
    else if (last) last.citations = [...new Set([...last.citations, ...citations])];
    else if (citations.length > 0) claims.push({ text, citations, isLabel: true });
  };
  markdown.parse(source, {}).forEach(({ type, content, map }, index, tokens) => {
    const before = tokens[index - 1]?.type;
    // A row is taken as it was written, since the parser drops surplus cells.
    if (type === "tr_open") add(lines[map?.[0] ?? -1] ?? "", before === "thead_open");
    else if (type === "fence" || type === "code_block" || before === "paragraph_open") add(content, false);
    else if (before === "heading_open") add(content.replace(/^\d+(?:[.)]|(?:\.\d+)+\.?)\s/, ""), true);
  });
  return claims;
}
