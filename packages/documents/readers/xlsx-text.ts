import { BLACK, blends, WHITE } from "./legibility.ts";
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

const MARKUP = /[\\*`~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|<(?=[^\s\d=]|\S*@)|&(?=#?\w+;)|(?<=!)\[|(?<=\])[(:]/gu;

export const escaped = (text: string): string => text.replace(MARKUP, "\\$&");

/** Markdown sees no `~~` between a symbol inside it and a letter outside, so a space goes between those. */
function markdownOf(pieces: { text: string; struck: boolean }[]): string {
  const word = (character = " "): boolean => !/[\s\p{P}\p{S}]/u.test(character);
  const written = pieces.map(({ text, struck }, index) => {
    const inner = escaped(text.trim());
    if (!struck || !inner) return escaped(text);
    const before = /^\s/.test(text) || (!word(inner[0]) && word(pieces[index - 1]?.text.at(-1)));
    const after = /\s/.test(text.slice(-1)) || (!word(inner.at(-1)) && word(pieces[index + 1]?.text[0]));
    return `${before ? " " : ""}~~${inner}~~${after ? " " : ""}`;
  });
  return written.join("");
}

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
  const pieces: { text: string; struck: boolean }[] = [];
  let concealed = "";
  for (const { text, look: font } of runs) {
    const own = font ? { background: look.background, ...font, ...conditional } : look;
    const colour = format.colour?.(value) ?? own.colour;
    if (isConcealed(colour === own.colour ? own : { ...own, colour })) concealed += text;
    const last = pieces.at(-1);
    if (last?.struck === Boolean(own.struck)) last.text += text;
    else pieces.push({ text, struck: Boolean(own.struck) });
  }
  if (!pieces.some(({ struck }) => struck)) return { plain: shown, live: shown, markdown: escaped(shown), concealed };
  const live = pieces.flatMap(({ text, struck }) => (struck ? [] : text)).join("");
  return { plain: shown, live: live.trim(), markdown: markdownOf(pieces), concealed };
}
