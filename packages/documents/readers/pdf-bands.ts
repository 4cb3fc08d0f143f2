import type { Fragment } from "./pdf-glyphs.ts";
import type { Rule } from "./pdf-shapes.ts";

type Stretch = [left: number, right: number];

/** The text between two level lines. */
interface Band {
  top: number;
  bottom: number;
  fragments: Fragment[];
}

/** The narrowest gap between columns, in points. */
const GUTTER = 4;

/** The stretches of the page's width that have text. */
function columnsOf(stretches: Stretch[]): Stretch[] {
  const columns: Stretch[] = [];
  for (const [left, right] of stretches.toSorted(([a], [b]) => a - b)) {
    const last = columns.at(-1);
    if (last && left < last[1] + GUTTER) last[1] = Math.max(last[1], right);
    else columns.push([left, right]);
  }
  return columns;
}

const stretchesOf = (fragments: Fragment[]): Stretch[] => fragments.map(({ left, right }) => [left, right]);

/** The rows beyond a table's outermost line, nearest first: its header, and a row that is not shaded. */
function outerBands(fragments: Fragment[], at: number, direction: 1 | -1): Band[] {
  const distance = ({ y, size }: Fragment): number => (y - size * 0.3 - at) * direction;
  const rows: Fragment[][] = [];
  let reach = 0;
  for (const next of fragments.filter((each) => distance(each) > 0).sort((a, b) => distance(a) - distance(b))) {
    const gap = (distance(next) - reach) / next.size;
    if (gap > 4) break;
    if (gap > 1.4 || rows.length === 0) rows.push([]);
    rows.at(-1)?.push(next);
    reach = distance(next);
  }
  const bands: Band[] = [];
  let start = at;
  for (const row of rows.slice(0, 2)) {
    const columns = columnsOf(stretchesOf(row));
    // One column is a title or a note.
    if (columns.length < 2) break;
    const end = at + direction * Math.max(...row.map((each) => distance(each) + each.size * 0.7));
    bands.push({ top: Math.min(start, end), bottom: Math.max(start, end), fragments: row });
    start = end;
  }
  return bands;
}

/** Runs of bands that keep the same gaps clear of text. */
function tablesIn(bands: Band[]): { bands: Band[]; columns: Stretch[] }[] {
  const tables: { bands: Band[]; columns: Stretch[]; fullest: number }[] = [];
  for (const band of bands.filter(({ fragments }) => fragments.length > 0)) {
    const [last, own] = [tables.at(-1), columnsOf(stretchesOf(band.fragments))];
    const columns = columnsOf([...(last?.columns ?? []), ...own]);
    if (last && last.fullest > 1 && columns.length >= Math.max(last.fullest, own.length)) {
      last.bands.push(band);
      [last.columns, last.fullest] = [columns, Math.max(last.fullest, own.length)];
    } else tables.push({ bands: [band], columns: own, fullest: own.length });
  }
  return tables.filter(({ bands: { length } }) => length > 2);
}

/**
 * Completes the borders of tables whose rows alone are ruled or shaded: a gap that runs through every row is a column's
 * border. Gives each table's borders.
 */
export function impliedBorders(level: Rule[], fragments: Fragment[]): Rule[][] {
  const byExtent = new Map<string, Rule[]>();
  for (const rule of level.filter(({ from, to }) => to - from > 100)) {
    const key = `${Math.round(rule.from / 3)} ${Math.round(rule.to / 3)}`;
    if (!byExtent.get(key)?.push(rule)) byExtent.set(key, [rule]);
  }
  return [...byExtent.values()].flatMap(([first, ...others]) => {
    if (!first || others.length === 0) return [];
    const within = fragments.filter(({ left, right }) => right > first.from && left < first.to);
    const ys = [first, ...others].map(({ at }) => at).sort((a, b) => a - b);
    const inner = ys.slice(1).map((bottom, at) => {
      const top = ys[at] ?? bottom;
      return {
        top,
        bottom,
        fragments: within.filter(({ y, size }) => y - size * 0.3 > top && y - size * 0.3 <= bottom),
      };
    });
    // A page's footer is in other type.
    const sizes = new Set(inner.flatMap((band) => band.fragments.map(({ size }) => Math.round(size))));
    const below = outerBands(
      within.filter(({ size }) => sizes.has(Math.round(size))),
      ys.at(-1) ?? 0,
      1,
    );
    return tablesIn([...outerBands(within, ys[0] ?? 0, -1).reverse(), ...inner, ...below]).map(({ bands, columns }) => {
      const [from, to] = [bands[0]?.top ?? 0, bands.at(-1)?.bottom ?? 0];
      const xs = [first.from - 1, ...columns.slice(1).map(([left]) => left - GUTTER / 2), first.to + 1];
      return [
        ...[from, ...bands.map(({ bottom }) => bottom)].map((at) => ({ ...first, at })),
        ...xs.map((at) => ({ ...first, level: false, at, from, to })),
      ];
    });
  });
}
