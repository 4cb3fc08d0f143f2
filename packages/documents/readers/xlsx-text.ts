import { BLACK, blends, WHITE } from "./legibility.ts";
import { inlineMarkdown, type Piece } from "./markdown-text.ts";
import { addressOf } from "./xlsx-address.ts";
import type { Cell, Run } from "./xlsx-cells.ts";
import { GENERAL } from "./xlsx-numbers.ts";
import type { Look } from "./xlsx-styles.ts";

/** A cell as a person sees it. */
export interface CellText {
  plain: string;
  /** Without what is crossed out. */
  live: string;
  markdown: string;
  /** The text in it that cannot be seen. */
  concealed: string;
}

/** Most cells hold no symbol, and a large sheet has millions. */
export const escaped = (text: string): string =>
  /^[a-z\d .,:%-]*$/i.test(text) ? text : inlineMarkdown([{ text, struck: false }]);

function isConcealed({ tiny, colour = BLACK, background = WHITE }: Look): boolean {
  return Boolean(tiny) || blends(colour, background);
}

function storedText({ value, formula, copied }: Cell): string {
  if (value === undefined) return formula && copied ? `=(as in ${addressOf(formula.at)})` : `=${formula?.text ?? ""}`;
  return typeof value === "boolean" ? `${value}`.toUpperCase() : GENERAL.show(value);
}

/** `conditional` is what the conditional formats add to the cell's own look. */
export function cellText(cell: Cell, conditional: Look | undefined, showsZeros: boolean): CellText {
  const { value } = cell;
  const look = conditional ? { ...cell.look, ...conditional } : cell.look;
  const format = look.format ?? GENERAL;
  const stored = storedText(cell);
  let shown = cell.error || value === undefined || typeof value === "boolean" ? stored : format.show(value);
  if (value === 0 && !showsZeros && shown === "0") shown = "";
  // A format may hide a zero to keep a sheet tidy. Any other value that it hides is hidden text.
  if (!shown.trim() && value !== 0)
    return { plain: stored, live: stored, markdown: escaped(stored), concealed: stored };

  const runs: Run[] = cell.runs && shown.trim() === stored.trim() ? cell.runs : [{ text: shown }];
  const pieces: Piece[] = [];
  let concealed = "";
  let standing = "";
  for (const [at, { text: typed, look: font }] of runs.entries()) {
    // Run together, "10" and a raised "3" would read as 103. The checks take the cell without a raised figure.
    const isFigure = font?.raised && at > 0 && /^[-−]?\d+$/.test(typed.trim());
    const text = isFigure && !runs[at - 1]?.look?.raised ? `^${typed}` : typed;
    const own = font ? { background: look.background, ...font, ...conditional } : look;
    const colour = format.colour?.(value) ?? own.colour;
    if (isConcealed(colour === own.colour ? own : { ...own, colour })) concealed += text;
    if (!own.struck && !isFigure) standing += text;
    const last = pieces.at(-1);
    if (last?.struck === Boolean(own.struck)) last.text += text;
    else pieces.push({ text, struck: Boolean(own.struck) });
  }
  if (standing === shown) return { plain: shown, live: shown, markdown: escaped(shown), concealed };
  return { plain: shown, live: standing.trim(), markdown: inlineMarkdown(pieces), concealed };
}
