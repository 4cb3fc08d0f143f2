import { MAX_BATCH_MS, MAX_BATCH_WRITES } from "#core";
import type { Database } from "#db";
import type { WriteTx } from "./append.ts";
import { Batch, type ChainHooks } from "./batch.ts";

interface Write {
  work(tx: WriteTx): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Waiting writes run in this order. */
export type Turn = "outcome" | "decision" | "other";

interface WriterEvents {
  grown(seq: number): void;
  /** Nothing is waiting or running any more. */
  idle(): void;
}

/** One tenant's writes on this replica. They wait here, with no connection, and those that wait commit together. */
export class Writer {
  readonly #queues: Record<Turn, Write[]> = { outcome: [], decision: [], other: [] };
  #isRunning = false;

  constructor(
    private readonly db: Database,
    private readonly tenantId: string,
    private readonly hooks: ChainHooks,
    private readonly events: WriterEvents,
  ) {}

  waiting(turn: Turn): number {
    return this.#queues[turn].length;
  }

  /** Settles only after the commit, even if it is refused: its reason may be an earlier write of the same batch. */
  add<T>(work: (tx: WriteTx) => Promise<T>, turn: Turn): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#queues[turn].push({ work, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  #nextQueue(): Write[] | undefined {
    return Object.values(this.#queues).find((queue) => queue.length > 0);
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#nextQueue()) await this.#commitSome();
    this.events.idle();
  }

  async #commitSome(): Promise<void> {
    const waiting = Object.values(this.#queues).map((queue) => ({ queue, count: queue.length }));
    const taken: Write[] = [];
    const endings: PromiseSettledResult<unknown>[] = [];
    try {
      const length = await this.db.withTenant(this.tenantId, "ledger", async (tx) => {
        const batch = await Batch.lock(tx, this.hooks);
        do {
          const write = this.#nextQueue()?.shift();
          if (!write) break;
          taken.push(write);
          endings.push(await batch.add(write.work));
        } while (taken.length < MAX_BATCH_WRITES && batch.ageMs < MAX_BATCH_MS);
        return batch.finish();
      });
      if (length !== undefined) this.events.grown(length);
    } catch (error) {
      // If the lock could not be had, all who were waiting for it learn so at once.
      const failed = taken.length > 0 ? taken : waiting.flatMap(({ queue, count }) => queue.splice(0, count));
      for (const { reject } of failed) reject(error);
      return;
    }
    for (const [index, ended] of endings.entries()) {
      if (ended.status === "fulfilled") taken[index]?.resolve(ended.value);
      else taken[index]?.reject(ended.reason);
    }
  }
}
