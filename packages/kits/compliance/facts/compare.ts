import { MAX_COMPARED_ROWS } from "#core";
import { ROW_HASH_CHARS, type Tally } from "#documents";

/** The ids of the rows that differ. A row without an id has an empty one. */
export interface Difference {
  added: string[];
  /** Undefined if no column tells the rows apart. A changed row is then one removed and one added. */
  changed: string[] | undefined;
  removed: string[];
}

export type Compared = Difference | { why: string };

/** Takes from `marks` one for each of `others` that has the same key. Gives what was taken, and what is left. */
function pair(marks: string[], others: string[], keyOf: (mark: string) => string): [string[], string[]] {
  const waiting = new Map<string, number>();
  for (const key of others.map(keyOf)) waiting.set(key, (waiting.get(key) ?? 0) + 1);
  const [paired, left]: [string[], string[]] = [[], []];
  for (const mark of marks) {
    const count = (keyOf(mark) && waiting.get(keyOf(mark))) || 0;
    if (count > 0) waiting.set(keyOf(mark), count - 1);
    (count > 0 ? paired : left).push(mark);
  }
  return [paired, left];
}

const hashOf = (mark: string): string => mark.slice(0, ROW_HASH_CHARS);
const idOf = (mark: string): string => mark.slice(ROW_HASH_CHARS);
const keyOf = (mark: string): string => idOf(mark).toLowerCase();

export function compareRows(before: Tally, now: Tally): Compared {
  if (!before.marks || !now.marks) return { why: `more than ${MAX_COMPARED_ROWS} rows` };
  if (before.isPartial || now.isPartial) return { why: "some rows could not be read" };
  const [, fresh] = pair(now.marks, before.marks, hashOf);
  const [, gone] = pair(before.marks, now.marks, hashOf);
  if (before.key === undefined || now.key === undefined) {
    return { added: fresh.map(idOf), changed: fresh.length && gone.length ? undefined : [], removed: gone.map(idOf) };
  }
  const [changed, added] = pair(fresh, gone, keyOf);
  return { added: added.map(idOf), changed: changed.map(idOf), removed: pair(gone, fresh, keyOf)[1].map(idOf) };
}

/** The same register in another version of its file: by its columns, by its name, or as the only one in both. */
export function counterpart(tally: Tally, siblings: Tally[], others: Tally[]): Tally | undefined {
  const unclaimed = others.filter((other) => !siblings.some(({ shape }) => shape === other.shape));
  const alike = others.filter(({ shape }) => shape === tally.shape);
  const named = ({ name }: Tally): boolean => name === tally.name;
  const only = siblings.length === 1 && others.length === 1 ? others[0] : undefined;
  return alike.find(named) ?? alike[0] ?? unclaimed.find(named) ?? only;
}
