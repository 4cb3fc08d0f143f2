import { blends, WHITE } from "./legibility.ts";
import type { Font, Glyph } from "./pdf-drawing.ts";
import { type Box, holds, type Rule } from "./pdf-shapes.ts";
import { marked, UNKNOWN } from "./pdf-words.ts";

/** Text on a page, in points from its top left corner. */
export interface Fragment {
  text: string;
  left: number;
  right: number;
  /** The baseline of its last line. */
  y: number;
  size: number;
  /** The fragments that it was joined from. */
  pieces?: Fragment[];
  /** It is the rest of a cell that began on the page before. */
  rest?: boolean;
}

// Symbol fonts give private code points. These are the bullets and ticks of Word's lists and forms.
const SYMBOLS = new Map(
  [..."\uf0b7•\uf0a7▪\uf0d8•\uf076•\uf0fc✓\uf0fb✗\uf0fe☑\uf0fd☒\uf0a8☐\uf06f☐".matchAll(/(.)(.)/g)].map(
    ([, code, shown]) => [code, shown],
  ),
);
const NO_CHARACTER = /[\p{Cc}\p{Co}\p{Cs}\p{Noncharacter_Code_Point}\ufffd]/u;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;
const AROUND = [-100_000, 0, 100_000].flatMap((row) => [row - 1, row, row + 1]);
const LIGATURE = /[\ufb00-\ufdcf\ufe70-\ufefc\u2f00-\u2fd5]/g;

/** Gives each glyph its plain text, or `UNKNOWN` if its font does not say which character it draws. */
export function identify(glyphs: Glyph[]): void {
  // With no map, pdf.js gives a glyph's number as its character. That is right only if the font's space is number 32.
  const spaced = new Set(glyphs.filter(({ text }) => text === " ").map(({ font }) => font));
  const unmapped = (font: Font): boolean =>
    Boolean(font.composite) && "firstChar" in (font.toUnicode ?? {}) && !spaced.has(font);
  for (const glyph of glyphs) {
    const text = SYMBOLS.get(glyph.text) ?? glyph.text.replace(/\s/g, " ");
    glyph.text =
      unmapped(glyph.font) || NO_CHARACTER.test(text)
        ? UNKNOWN
        : text.replace(LIGATURE, (all) => all.normalize("NFKC"));
  }
}

/** The glyphs that are drawn again over themselves, which is how some programs make bold type. */
export function overdrawn(glyphs: Glyph[]): Set<Glyph> {
  const byPlace = new Map<number, Glyph>();
  const again = new Set<Glyph>();
  for (const glyph of glyphs) {
    const { x, y, text, width } = glyph;
    const place = Math.round(y) * 100_000 + Math.round(x);
    const isSame = (other: Glyph | undefined): boolean =>
      other?.text === text && other.seen === glyph.seen && Math.hypot(other.x - x, other.y - y) < width * 0.2;
    if (AROUND.some((step) => isSame(byPlace.get(place + step)))) again.add(glyph);
    else byPlace.set(place, glyph);
  }
  return again;
}

/** Where a glyph is when the page is turned so that its line is level. */
function levelled({ x, y, angle }: Glyph): [number, number] {
  if (angle === 0) return [x, y];
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x * cos + y * sin, y * cos - x * sin];
}

export function middleOf({ x, y, width, size, angle }: Glyph): [number, number] {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x + (cos * width) / 2 + sin * size * 0.3, y + (sin * width) / 2 - cos * size * 0.3];
}

/** Marks the glyphs that a line or an annotation crosses out, and gives the other rules. */
export function strike(glyphs: Glyph[], rules: Rule[], strikeOuts: Box[]): Rule[] {
  const byBaseline = new Map<number, Glyph[]>();
  for (const glyph of glyphs) {
    if (strikeOuts.some((box) => holds(box, ...middleOf(glyph)))) glyph.struck = true;
    if (glyph.angle !== 0) continue;
    const line = byBaseline.get(Math.round(glyph.y)) ?? [];
    byBaseline.set(Math.round(glyph.y), line);
    line.push(glyph);
  }
  return rules.filter(({ level, at, from, to, order, colour, side }) => {
    if (!level || side) return true;
    const crossed = Array.from({ length: 24 }, (_, below) => byBaseline.get(Math.round(at) + below) ?? [])
      .flat()
      .filter(
        ({ x, y, width, size }) =>
          y - at > size * 0.15 && y - at < size * 0.52 && x + width / 2 > from && x + width / 2 < to,
      );
    const [first] = crossed;
    // Some programs draw a halo behind a dash, in the dash's own shape.
    if (!first || crossed.every(({ text }) => /[\p{Pd}:= ]/u.test(text) && order < first.order)) return true;
    const covered = crossed.reduce((sum, { width }) => sum + width, 0);
    // A line that was there before the text, or is white, is a background unless it has the text's own length.
    const fitted = to - from < covered * 1.3 + first.size;
    if (!fitted && (order < first.order || blends(colour, WHITE))) return true;
    for (const glyph of crossed) glyph.struck = true;
    return false;
  });
}

/** Right-to-left scripts are drawn as they stand, from the left. */
function inReadingOrder(run: Glyph[]): Glyph[] {
  const backwards = run.filter(({ text }) => RIGHT_TO_LEFT.test(text) && !/\p{N}/u.test(text));
  if (backwards.length === 0) return run;
  const own = new Set(backwards);
  const kinds = run
    .map((glyph) =>
      own.has(glyph)
        ? "R"
        : /\p{L}/u.test(glyph.text)
          ? "L"
          : /\p{N}/u.test(glyph.text)
            ? "N"
            : glyph.text === " "
              ? " "
              : ".",
    )
    .join("");
  const ordered = [...run];
  const turn = (start: number, length: number): void => {
    for (const [at, glyph] of ordered
      .slice(start, start + length)
      .reverse()
      .entries())
      ordered[start + at] = glyph;
  };
  const mostly = backwards.length >= kinds.replace(/[^L]/g, "").length;
  for (const { 0: stretch, index } of kinds.matchAll(mostly ? /.+/g : /R(?:[^L]*R)?/g)) {
    for (const inner of stretch.matchAll(/L(?:[^R]*[LN])?|N(?:[N.]*N)?/g)) turn(index + inner.index, inner[0].length);
    turn(index, stretch.length);
  }
  return ordered;
}

function fragmentOf(run: Glyph[]): Fragment[] {
  const [first, last] = [run[0], run.at(-1)];
  if (!first || !last) return [];
  const [left, y] = levelled(first);
  return [{ text: marked(inReadingOrder(run)), left, right: levelled(last)[0] + last.width, y, size: first.size }];
}

/** Run together, "10" and a raised "3" would read as 103. */
const isRaisedAfter = (before: Glyph, glyph: Glyph, rise: number): boolean =>
  /^\d[-−\d]$/.test(before.text + glyph.text) &&
  glyph.size < before.size * 0.9 &&
  rise > before.size * 0.15 &&
  rise < before.size * 0.7;

/** In ems: the least gap between words, and the most with no space typed, with one, and with one in a justified line. */
const GAP = { least: 0.13, untyped: 0.65, typed: 0.9, justified: 3 };

/** Joins glyphs that are drawn one after another on a line, with no more than a word's space between them. */
export function fragmentsOf(glyphs: Glyph[]): Fragment[] {
  /** `breaks` are the spaces that may be the gap between two cells. */
  const runs: { glyphs: Glyph[]; breaks: number[] }[] = [];
  let before: Glyph | undefined;
  let spaces = 0;
  for (const glyph of glyphs) {
    if (glyph.text === " ") spaces += 1;
    if (!glyph.text.trim()) continue;
    const [x, y] = levelled(glyph);
    const [fromX, fromY] = before ? levelled(before) : [-Infinity, -Infinity];
    const gap = (x - fromX - (before?.width ?? 0)) / glyph.size;
    const run = runs.at(-1);
    const level = before?.angle === glyph.angle && Math.abs(y - fromY) < glyph.size * 0.2;
    const widest = spaces !== 1 ? GAP.untyped : before?.order === glyph.order ? GAP.justified : GAP.typed;
    if (run && before && level && Math.abs(before.size - glyph.size) < 0.5 && gap > -1 && gap < widest) {
      if (gap > (spaces ? GAP.untyped : GAP.least)) run.breaks.push(run.glyphs.length);
      const struck = Boolean(before.struck && glyph.struck);
      if (gap > (spaces ? 0.03 : GAP.least)) run.glyphs.push({ ...glyph, text: " ", struck });
      run.glyphs.push(glyph);
    } else {
      const isPower = before && spaces === 0 && Math.abs(gap) < 0.4 && isRaisedAfter(before, glyph, fromY - y);
      runs.push({ glyphs: [isPower ? { ...glyph, text: `^${glyph.text}` } : glyph], breaks: [] });
    }
    [before, spaces] = [glyph, 0];
  }
  return runs.flatMap(({ glyphs: run, breaks }) => {
    const pieces = (): Fragment[] =>
      [-1, ...breaks].flatMap((at, index) => fragmentOf(run.slice(at + 1, breaks[index])));
    return fragmentOf(run).map((whole) => (breaks.length > 0 ? { ...whole, pieces: pieces() } : whole));
  });
}
