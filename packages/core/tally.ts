/** What one holder has used of something. */
export interface ShareUse {
  peak: number;
  /** How many of its requests had to wait, and how many were refused. */
  waited: number;
  refused: number;
}

/** Counts use between two reports. */
export class Tally {
  #counts = new Map<string, ShareUse>();

  /** `held` is what each holder has now, at which the next report's peaks begin. */
  constructor(private readonly held: ReadonlyMap<string, number> = new Map()) {}

  of(holder: string): ShareUse {
    const counts = this.#counts.get(holder) ?? { peak: 0, waited: 0, refused: 0 };
    this.#counts.set(holder, counts);
    return counts;
  }

  reached(holder: string, amount: number): void {
    const counts = this.of(holder);
    counts.peak = Math.max(counts.peak, amount);
  }

  report(): Map<string, ShareUse> {
    const counts = this.#counts;
    this.#counts = new Map();
    for (const [holder, amount] of this.held) this.reached(holder, amount);
    return counts;
  }
}
