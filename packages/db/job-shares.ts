import { JOB_WORKERS, MAX_CHANNELS, Tally } from "#core";
import type { LimitsInForce } from "./tenant-limits.ts";

const MESSAGES = " messages";

/** One queue for all tenants, with a share apart from theirs: a timestamp authority that hangs holds one worker. */
export const CLOCK_QUEUE = "clock";

/**
 * Whose share a job uses, which is also its flag in the queue. A tenant's messages have a share apart from its other
 * jobs, with room for each channel and for mail, so a receiver that hangs holds up nothing else.
 */
export function holderOf(tenantId: string, queue: string | null | undefined): string {
  if (queue === CLOCK_QUEUE) return CLOCK_QUEUE + MESSAGES;
  return /^(channel|mail) /.test(queue ?? "") ? tenantId + MESSAGES : tenantId;
}

/**
 * Divides a replica's workers. As with `Shares`, a holder gets no more than its share and no more than it leaves free.
 * But a job waits in Postgres, where any replica can take it, and holds no worker meanwhile.
 */
export class JobShares {
  readonly #running = new Map<string, number>();
  readonly #ordinary = new Map<string, number>();
  readonly #tally = new Tally(this.#ordinary);
  /** A job that was due before then has had to wait. */
  readonly #lastFullAt = new Map<string, number>();
  #free = JOB_WORKERS;

  constructor(private readonly limits: LimitsInForce) {
    limits.tallies.set("jobs", this.#tally);
  }

  /** The holders whose jobs the workers must pass over. */
  full(): string[] {
    return [...this.#running.keys()].filter((holder) => this.#isFull(holder));
  }

  /** Runs a job if its holder has room, and says whether it had. */
  async run(holder: string, dueAt: Date, job: () => Promise<void>): Promise<boolean> {
    if (this.#isFull(holder)) return false;
    if (dueAt.getTime() < (this.#lastFullAt.get(holder) ?? 0)) this.#tally.of(holder).waited += 1;
    this.#change(holder, 1);
    await job().finally(() => this.#change(holder, -1));
    return true;
  }

  #isFull(holder: string): boolean {
    const share = holder.endsWith(MESSAGES) ? MAX_CHANNELS + 1 : this.limits.of(holder, "jobs");
    return (this.#running.get(holder) ?? 0) >= Math.max(1, Math.min(share, this.#free));
  }

  #change(holder: string, amount: number): void {
    const running = (this.#running.get(holder) ?? 0) + amount;
    const isOrdinary = !holder.endsWith(MESSAGES);
    if (isOrdinary && this.#isFull(holder)) this.#lastFullAt.set(holder, Date.now());
    this.#free -= amount;
    for (const counts of isOrdinary ? [this.#running, this.#ordinary] : [this.#running]) {
      if (running > 0) counts.set(holder, running);
      else counts.delete(holder);
    }
    if (isOrdinary) this.#tally.reached(holder, running);
  }
}
