import { impliedBorders } from "./pdf-bands.ts";
import type { Glyph } from "./pdf-drawing.ts";
import { type Fragment, fragmentsOf, middleOf } from "./pdf-glyphs.ts";
import { type Box, type Rule, ruleOf } from "./pdf-shapes.ts";
import type { Cell, PageTable } from "./pdf-tables.ts";
import { WRAP } from "./pdf-words.ts";

/** Lines this close are one line, or meet. */
const NEAR = 3.2;
/** With more pairs of lines than this, a page is a drawing. */
const MAX_CROSSINGS = 4_000_000;

/** Joins the strokes of each line: programs draw a border cell by cell, in dashes, or twice. */
function joined(rules: Rule[]): Rule[] {
  const lines: Rule[][] = [];
  for (const rule of rules.toSorted((a, b) => a.at - b.at)) {
    const line = lines.at(-1);
    if (line?.[0] && rule.at - line[0].at < NEAR) line.push({ ...rule, at: line[0].at });
    else lines.push([{ ...rule }]);
  }
  return lines.flatMap((line) => {
    const whole: Rule[] = [];
    for (const rule of line.sort((a, b) => a.from - b.from)) {
      const last = whole.at(-1);
      if (last && rule.from < last.to + NEAR) last.to = Math.max(last.to, rule.to);
      else whole.push(rule);
    }
    return whole.filter(({ from, to }) => to - from > 2 * NEAR);
  });
}

const reaches = ({ from, to }: Rule, at: number): boolean => at > from - NEAR && at < to + NEAR;

/** The sets of lines that touch one another. */
function networks(rules: Rule[]): Rule[][] {
  const [level, upright] = [joined(rules.filter((rule) => rule.level)), joined(rules.filter((rule) => !rule.level))];
  if (level.length * upright.length > MAX_CROSSINGS) return [];
  const [freeLevel, freeUpright] = [new Set(level), new Set(upright)];
  return upright.flatMap((start) => {
    if (!freeUpright.delete(start)) return [];
    const network = [start];
    for (const rule of network) {
      const free = rule.level ? freeUpright : freeLevel;
      for (const other of free)
        if (reaches(rule, other.at) && reaches(other, rule.at) && free.delete(other)) network.push(other);
    }
    return [network];
  });
}

/** Where the lines of one direction are, and the ends of those that cross them: a table may have no outer border. */
function edgesOf(along: Rule[], across: Rule[]): number[] {
  const edges = [...new Set(along.map(({ at }) => at))].sort((a, b) => a - b);
  const [start, end] = [Math.min(...across.map(({ from }) => from)), Math.max(...across.map(({ to }) => to))];
  return [
    ...(start < (edges[0] ?? 0) - 2 * NEAR ? [start] : []),
    ...edges,
    ...(end > (edges.at(-1) ?? 0) + 2 * NEAR ? [end] : []),
  ];
}

function cellOf(fragments: Fragment[]): Cell {
  const cell = { text: "", lines: 0, size: fragments[0]?.size ?? 0 };
  let before: Fragment | undefined;
  for (const next of fragments) {
    const wraps = !before || Math.abs(next.y - before.y) > Math.max(next.size, before.size) * 0.6;
    if (before) cell.text += wraps ? WRAP : Math.abs(next.left - before.right) > next.size * 0.12 ? " " : "";
    cell.text += next.text;
    cell.lines += Number(wraps);
    before = next;
  }
  return cell;
}

class Grid {
  readonly xs: number[];
  readonly ys: number[];
  readonly #lines = new Map<string, Rule[]>();
  readonly #owners = new Map<number, number>();

  constructor(network: Rule[]) {
    const [level, upright] = [network.filter((rule) => rule.level), network.filter((rule) => !rule.level)];
    [this.xs, this.ys] = level.length > 0 ? [edgesOf(upright, level), edgesOf(level, upright)] : [[], []];
    for (const rule of network) {
      const key = `${rule.level} ${rule.at}`;
      this.#lines.set(key, [...(this.#lines.get(key) ?? []), rule]);
    }
  }

  get width(): number {
    return this.xs.length - 1;
  }

  #ruled(level: boolean, at = 0, from = 0, to = 0): boolean {
    const middle = (from + to) / 2;
    return Boolean(this.#lines.get(`${level} ${at}`)?.some((rule) => rule.from < middle && rule.to > middle));
  }

  /** Places count along the rows. A merged cell has the place of its top left corner. */
  owner(row: number, column: number): number {
    const { xs, ys } = this;
    const place = row * this.width + column;
    let owner = this.#owners.get(place);
    if (owner !== undefined) return owner;
    if (column > 0 && !this.#ruled(false, xs[column], ys[row], ys[row + 1])) owner = this.owner(row, column - 1);
    else if (row > 0 && !this.#ruled(true, ys[row], xs[column], xs[column + 1])) owner = this.owner(row - 1, column);
    this.#owners.set(place, owner ?? place);
    return owner ?? place;
  }

  placeOf(x: number, y: number): number | undefined {
    const [row, column] = [this.ys.findIndex((edge) => edge > y) - 1, this.xs.findIndex((edge) => edge > x) - 1];
    return row < 0 || column < 0 ? undefined : this.owner(row, column);
  }
}

/** Whether several items share a row, as when only a table's columns and header are ruled. */
function isUnruled(row: Cell[], rows: number): boolean {
  const filled = row.filter(({ text }) => text);
  if (filled.length < 2 || filled.some(({ lines }) => lines < 2)) return false;
  const lists = filled.map(({ text }) => text.split(WRAP).filter((line) => /^\S*\d$/.test(line)).length > 1);
  return lists[0] || lists.filter(Boolean).length > 2 || (rows < 3 && filled.every(({ lines }) => lines > 3));
}

/** Whether lines only set off the header and the end, so that all the rows lie between two of them. */
const isRuledAroundBody = ({ rows }: PageTable): boolean =>
  rows.length < 5 && rows.slice(1).some((row) => row.every(({ lines }) => lines > 1));

/** A row with no borders inside, as a shaded header often is, still has cells if its texts stand apart in the columns. */
function byColumn(fragments: Fragment[], xs: number[]): Map<number, Fragment[]> | undefined {
  const columns = new Map<number, Fragment[]>();
  for (const [at, fragment] of fragments.entries()) {
    const column = xs.findIndex((edge) => edge > fragment.left + 1) - 1;
    const adjoins = Math.abs(fragment.left - (fragments[at - 1]?.right ?? 0)) < 2;
    if (column < 0 || fragment.right > (xs[column + 1] ?? 0) + 1 || (adjoins && !columns.has(column))) return undefined;
    if (!columns.get(column)?.push(fragment)) columns.set(column, [fragment]);
  }
  const tops = [...columns.values()].map(([first]) => first?.y ?? 0);
  return columns.size > 1 && tops.some((top, at) => Math.abs(top - (tops[at - 1] ?? 0)) < 2) ? columns : undefined;
}

function tableIn(grid: Grid, glyphs: Glyph[]): { table: PageTable; own: Glyph[] } | undefined {
  const byPlace = new Map<number, Glyph[]>();
  let place: number | undefined;
  const own = glyphs.filter((glyph, at) => {
    const before = glyphs[at - 1];
    // Text that overflows its cell still belongs to it.
    const goesOn =
      before?.order === glyph.order &&
      glyph.angle === 0 &&
      Math.abs(glyph.x - before.x - before.width) < glyph.size * 0.1 &&
      !(before.text === " " && (glyphs[at - 2]?.text === " " || before.width > before.size * 0.65));
    if (!goesOn) place = glyph.angle % 90 === 0 ? grid.placeOf(...middleOf(glyph)) : undefined;
    if (place === undefined) return false;
    if (!byPlace.get(place)?.push(glyph)) byPlace.set(place, [glyph]);
    return true;
  });
  const { xs, ys, width } = grid;
  const cells = new Map<number, Cell>();
  for (const [at, inside] of byPlace) {
    const fragments = fragmentsOf(inside);
    const cell = cellOf(fragments);
    // The borders are only a frame, around columns that have none.
    if (inside.length * 3 > own.length && cell.lines > 3 && fragments.length > 2.5 * cell.lines) return undefined;
    for (const [column, part] of byColumn(fragments, xs) ?? [[at % width, fragments]]) {
      cells.set(at - (at % width) + column, cellOf(part));
    }
  }
  const rows = ys.slice(1).map((_, row) =>
    xs.slice(1).map((_, column): Cell => {
      const owner = grid.owner(row, column);
      const cell = cells.get(row * width + column);
      if (cell || owner === row * width + column) return cell ?? { text: "", lines: 0 };
      return { text: "", lines: 0, merged: owner % width === column ? (cells.get(owner)?.text ?? "") : "" };
    }),
  );
  const filled = rows.filter((row) => row.some(({ text }) => text));
  // One column is a frame around prose. One row may be the end of a row that began on the last page.
  if (filled.length === 0) return undefined;
  if (filled.length > 1 && !filled.some((row) => row.filter(({ text }) => text).length > 1)) return undefined;
  if (filled.slice(filled.length > 1 ? 1 : 0).some((row) => isUnruled(row, filled.length))) return undefined;
  return { table: { rows: filled, edges: xs, top: ys[0] ?? 0 }, own };
}

/** A page's ruled tables and the glyphs around them, in the order of drawing. A table inside a cell is that cell's text. */
export function splitAtGrids(glyphs: Glyph[], rules: Rule[], shades: Box[]): (PageTable | Glyph[])[] {
  const tables = new Map<Glyph, PageTable>();
  let free = glyphs;
  const take = (borders: Rule[][], implied: boolean): void => {
    const span = ({ xs }: Grid): number => (xs.at(-1) ?? 0) - (xs[0] ?? 0);
    const grids = borders.map((network) => new Grid(network)).filter(({ width, ys }) => width > 1 && ys.length > 1);
    for (const grid of grids.sort((a, b) => span(b) - span(a))) {
      const found = tableIn(grid, free);
      if (!found || (implied && isRuledAroundBody(found.table))) continue;
      const table = { ...found.table, implied };
      for (const glyph of found.own) tables.set(glyph, table);
      free = free.filter((glyph) => !tables.has(glyph));
    }
  };
  take(networks(rules), false);
  const edges = shades.flatMap((box) =>
    [box.top, box.bottom].flatMap((y) => ruleOf({ ...box, top: y, bottom: y }, "", 0) ?? []),
  );
  const level = joined([...rules.filter((rule) => rule.level), ...edges]);
  if (level.length > 1 && level.length * free.length < MAX_CROSSINGS)
    take(impliedBorders(level, fragmentsOf(free)), true);
  const blocks: (PageTable | Glyph[])[] = [];
  for (const glyph of glyphs) {
    const [table, last] = [tables.get(glyph), blocks.at(-1)];
    if (!table && Array.isArray(last)) last.push(glyph);
    else if (!table || !blocks.includes(table)) blocks.push(table ?? [glyph]);
  }
  return blocks;
}
