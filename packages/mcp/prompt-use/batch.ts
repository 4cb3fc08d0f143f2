export const MEASURES = ["requests", "lists", "gets", "templates"] as const;
export type Measure = (typeof MEASURES)[number];
export type Counts = Record<Measure, number>;

export interface Tally extends Counts {
  day: string;
  host: string;
  /** Empty for a count that is not about one prompt. */
  prompt: string;
}

export interface Wording {
  prompt: string;
  title: string;
  description: string;
  since: Date;
}

export const NO_COUNTS: Readonly<Counts> = { requests: 0, lists: 0, gets: 0, templates: 0 };

export const dayOf = (moment: Date): string => moment.toISOString().slice(0, 10);

let known = { number: 0, day: "" };

/** Every request asks, and writing a date out is slow. */
export function today(): string {
  const number = Math.floor(Date.now() / 86_400_000);
  if (known.number !== number) known = { number, day: dayOf(new Date()) };
  return known.day;
}

export const readsAlike = (one: Wording | undefined, other: Wording): boolean =>
  one?.title === other.title && one.description === other.description;

/** What one replica has seen of one tenant, and not yet written. */
export class Batch {
  /** When it is to be written. */
  dueAt = Infinity;
  readonly tallies = new Map<string, Tally>();
  readonly wordings: Wording[] = [];
  readonly #latest = new Map<string, Wording>();

  get size(): number {
    return this.tallies.size + this.wordings.length;
  }

  tallyOf(day: string, host: string, prompt: string): Tally {
    const key = `${day}\0${host}\0${prompt}`;
    const tally = this.tallies.get(key) ?? { ...NO_COUNTS, day, host, prompt };
    this.tallies.set(key, tally);
    return tally;
  }

  add(more: Tally): void {
    const tally = this.tallyOf(more.day, more.host, more.prompt);
    for (const measure of MEASURES) tally[measure] += more[measure];
  }

  note(wording: Wording): void {
    if (readsAlike(this.#latest.get(wording.prompt), wording)) return;
    this.#latest.set(wording.prompt, wording);
    this.wordings.push(wording);
  }
}
