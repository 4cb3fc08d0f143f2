/** A stretch of a line, as it looks. */
export interface Piece {
  text: string;
  struck: boolean;
}

// People search for and quote this text, so a character is escaped only where Markdown could take it for markup.
const INLINE = new RegExp(
  [
    /\\(?=[!-/:-@[-`{-~]|\s*$)/,
    /[`~]/,
    /(?<!\s)\*|\*(?!\s)/,
    /<(?=[a-z!/?]|[^\s<>@]{1,64}@)/,
    /&(?=#?\w{1,32};)/,
    /(?<=\])\(/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);
const WORD = /[\p{L}\p{N}]/u;
const PUNCTUATION = /[\p{P}\p{S}]/u;

function escapeInline(text: string): string {
  return text
    .replace(INLINE, "\\$&")
    .replace(/_+/g, (run, at: number, all: string) =>
      WORD.test(all[at - 1] ?? "") && WORD.test(all[at + run.length] ?? "") ? run : "\\_".repeat(run.length),
    );
}

/** Escapes what would open a heading, a quotation, a list, a rule, a table or a link's definition. */
export function escapeLineStart(line: string): string {
  return line
    .replace(/^ ?(?=>|(?:#{1,6}|[-+*])(?: |$)|[-=|:][-=|: ]*$|\[[^\]]*\]:)/, "\\")
    .replace(/^ ?(\d{1,9})(?=[.)](?: |$))/, "$1\\");
}

/** One line of Markdown that renders as these pieces were typed. */
export function inlineMarkdown(pieces: Piece[]): string {
  const joined: Piece[] = [];
  for (const { text, struck } of pieces) {
    const last = joined.at(-1);
    if (last && (last.struck === struck || !text.trim())) last.text += text;
    else joined.push({ text, struck });
  }
  const texts = joined.map(({ text }) => escapeInline(text.replaceAll("\u00ad", "").replace(/[ \t\r\n\u00a0]+/g, " ")));
  // CommonMark §6.2: a mark between a word and punctuation opens or closes nothing, so it gets a space.
  const gap = (inner = "", outer = ""): string =>
    /\s/.test(inner) || (PUNCTUATION.test(inner) && WORD.test(outer)) ? " " : "";
  return texts
    .map((text, at) =>
      joined[at]?.struck && text.trim()
        ? `${gap(text[0], texts[at - 1]?.at(-1))}~~${text.trim()}~~${gap(text.at(-1), texts[at + 1]?.[0])}`
        : text,
    )
    .join("")
    .replace(/ {2,}/g, " ");
}
