import { MAX_BATCH_MS, MAX_BATCH_WRITES } from "#core";
import type { Database } from "#db";
import type { WriteTx } from "./append.ts";
import { Batch, type ChainHooks } from "./batch.ts";

interface Write {
  work(tx: WriteTx): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface WriterEvents {
  grown(seq: number): void;
  /** Nothing is waiting or running any more. */
  idle(): void;
}

/** One tenant's writes on this replica. They wait here, with no connection, and those that wait commit together. */
export class Writer {
  readonly #first: Write[] = [];
  readonly #others: Write[] = [];
  #isRunning = false;

  constructor(
    private readonly db: Database,
    private readonly tenantId: string,
    private readonly hooks: ChainHooks,
    private readonly events: WriterEvents,
  ) {}

  waiting(goesFirst: boolean): number {
    return (goesFirst ? this.#first : this.#others).length;
  }

  /** Settles only after the commit, even if it is refused: its reason may be an earlier write of the same batch. */
  add<T>(work: (tx: WriteTx) => Promise<T>, goesFirst: boolean): Promise<T> {
    return new Promise((resolve, reject) => {
      (goesFirst ? this.#first : this.#others).push({ work, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#first.length + this.#others.length > 0) await this.#commitSome();
    this.events.idle();
  }

  async #commitSome(): Promise<void> {
    const [first, others] = [this.#first.length, this.#others.length];
    const taken: Write[] = [];
    const endings: PromiseSettledResult<unknown>[] = [];
    try {
      const length = await this.db.withTenant(this.tenantId, "ledger", async (tx) => {
        const batch = await Batch.lock(tx, this.hooks);
        do {
          const write = this.#first.shift() ?? this.#others.shift();
          if (!write) break;
          taken.push(write);
          endings.push(await batch.add(write.work));
        } while (taken.length < MAX_BATCH_WRITES && batch.ageMs < MAX_BATCH_MS);
        return batch.finish();
      });
      if (length !== undefined) this.events.grown(length);
    } catch (error) {
      // If the lock could not be had, all who were waiting for it learn so at once.
      const failed = taken.length > 0 ? taken : [...this.#first.splice(0, first), ...this.#others.splice(0, others)];
      for (const { reject } of failed) reject(error);
      return;
    }
    for (const [index, ended] of endings.entries()) {
      if (ended.status === "fulfilled") taken[index]?.resolve(ended.value);
      else taken[index]?.reject(ended.reason);
    }
  }
}
