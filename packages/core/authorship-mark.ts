/** The line that opens each quoted block of a record. Code writes it, and its first group says who wrote the rest. */
const MARK = /^\*\*(.+?)\*\*, not checked by Countersign:(?:\n+|$)/;

/** A record's quoted lines without their `>`, and who wrote them. */
export function unquote(lines: string): { authorship: string; source: string } {
  const text = lines.replace(/(?<=^|\n)> ?/g, "");
  const authorship = MARK.exec(text)?.[1]?.replace(/\\(.)/g, "$1") ?? "Model-written text";
  return { authorship, source: text.replace(MARK, "") };
}
