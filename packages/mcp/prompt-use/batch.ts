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

  add(tally: Tally): void {
    const key = `${tally.day}\0${tally.host}\0${tally.prompt}`;
    const known = this.tallies.get(key);
    if (known) for (const measure of MEASURES) known[measure] += tally[measure];
    else this.tallies.set(key, { ...tally });
  }

  note(wording: Wording): void {
    if (readsAlike(this.#latest.get(wording.prompt), wording)) return;
    this.#latest.set(wording.prompt, wording);
    this.wordings.push(wording);
  }
}
