import { Refusal } from "./refusal.ts";
import { Tally } from "./tally.ts";

export interface SharesOptions {
  /** What all holders together may have. */
  total: number;
  shareOf(holder: string): number;
  /** For how long, and behind how many of its own, a holder's request may wait. With 0 it is refused at once. */
  waitMs: number;
  maxWaiting: number;
  /** Completes "Your organisation has …", for a refusal. */
  using: string;
}

export interface Taking {
  amount?: number;
  /** Ends the wait, with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Gives back what was taken. A second call does nothing. */
export type Release = () => void;

interface Waiter {
  amount: number;
  admit(): void;
}

/**
 * Divides something that a replica has only so much of. A holder, which is usually a tenant, gets no more than its share
 * and no more than it leaves free, so there is room for a newcomer beside several busy ones. What is given back goes to
 * the waiting holder that has least.
 */
export class Shares {
  readonly #held = new Map<string, number>();
  readonly #waiting = new Map<string, Set<Waiter>>();
  readonly tally: Tally = new Tally(this.#held);
  #free: number;

  constructor(private readonly options: SharesOptions) {
    this.#free = options.total;
  }

  get waiting(): number {
    return [...this.#waiting.values()].reduce((sum, { size }) => sum + size, 0);
  }

  /** Waits for its turn, or refuses with `rate_limited`. An amount above the share is given once it is the only one. */
  async take(holder: string, { amount = 1, signal }: Taking = {}): Promise<Release> {
    signal?.throwIfAborted();
    if (!this.#waiting.has(holder) && this.#fits(holder, amount)) this.#change(holder, amount);
    else await this.#wait(holder, amount, signal);
    return this.#releaseOf(holder, amount);
  }

  /** Counts what is in use already, whether or not it fits. What is over the share takes no room from other holders. */
  force(holder: string, amount: number): Release {
    const room = Math.max(0, this.options.shareOf(holder) - (this.#held.get(holder) ?? 0));
    const over = Math.max(0, amount - room);
    this.#change(holder, amount);
    this.#free += over;
    return this.#releaseOf(holder, amount, over);
  }

  isOverdrawn(holder: string): boolean {
    return (this.#held.get(holder) ?? 0) > this.options.shareOf(holder);
  }

  #releaseOf(holder: string, amount: number, over = 0): Release {
    let isHeld = true;
    return () => {
      if (!isHeld) return;
      isHeld = false;
      this.#free -= over;
      this.#change(holder, -amount);
      this.#admitWaiters();
    };
  }

  /** Holds an amount while `work` runs. */
  async during<T>(holder: string, work: () => Promise<T>, taking?: Taking): Promise<T> {
    const release = await this.take(holder, taking);
    try {
      return await work();
    } finally {
      release();
    }
  }

  #fits(holder: string, amount: number): boolean {
    const held = this.#held.get(holder) ?? 0;
    if (held === 0) return amount <= this.#free || this.#held.size === 0;
    return held + amount <= Math.min(this.#free, this.options.shareOf(holder));
  }

  #change(holder: string, amount: number): void {
    const held = (this.#held.get(holder) ?? 0) + amount;
    this.#free -= amount;
    if (held > 0) this.#held.set(holder, held);
    else this.#held.delete(holder);
    this.tally.reached(holder, held);
  }

  #refusal(holder: string): Refusal {
    this.tally.of(holder).refused += 1;
    const why = this.#held.has(holder) ? `Your organisation has ${this.options.using}` : "This server is full";
    return new Refusal("rate_limited", `${why}. Try again in a moment.`, { retryAfter: 1 });
  }

  #wait(holder: string, amount: number, signal: AbortSignal | undefined): Promise<void> {
    const waiters = this.#waiting.get(holder) ?? new Set();
    if (waiters.size >= this.options.maxWaiting) throw this.#refusal(holder);
    this.tally.of(holder).waited += 1;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abandon);
        waiters.delete(waiter);
        if (waiters.size === 0) this.#waiting.delete(holder);
      };
      const giveUp = (error: unknown): void => {
        leave();
        reject(error);
        this.#admitWaiters();
      };
      const abandon = (): void => giveUp(signal?.reason);
      const timer = setTimeout(() => giveUp(this.#refusal(holder)), this.options.waitMs);
      const waiter: Waiter = {
        amount,
        admit: () => {
          leave();
          // It goes behind the other holders.
          if (this.#waiting.delete(holder)) this.#waiting.set(holder, waiters);
          this.#change(holder, amount);
          resolve();
        },
      };
      signal?.addEventListener("abort", abandon);
      this.#waiting.set(holder, waiters.add(waiter));
    });
  }

  #admitWaiters(): void {
    for (let next = this.#nextWaiter(); next; next = this.#nextWaiter()) next.admit();
  }

  #nextWaiter(): Waiter | undefined {
    let next: Waiter | undefined;
    let least = Infinity;
    if (this.#free <= 0) return undefined;
    for (const [holder, [first]] of this.#waiting) {
      const held = this.#held.get(holder) ?? 0;
      if (!first || held >= least || !this.#fits(holder, first.amount)) continue;
      if (held === 0) return first;
      [next, least] = [first, held];
    }
    return next;
  }
}
