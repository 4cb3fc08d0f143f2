import type { Position } from "#core";
import { SharedTransaction, sql, type Tx } from "#db";
import { type Chain, chain, type WriteTx } from "./append.ts";
import { POSITION } from "./entry.ts";

export type ChainHooks = Pick<Chain, "onEntry" | "sign" | "recallAt">;

/** Writes that share one transaction, under their tenant's lock. */
export class Batch {
  readonly #transaction: SharedTransaction;
  readonly #lockedAt = performance.now();
  #head: Position;

  private constructor(
    tx: Tx,
    private readonly before: Position,
    private readonly clock: Date,
    private readonly hooks: ChainHooks,
  ) {
    this.#transaction = new SharedTransaction(tx);
    this.#head = before;
  }

  static async lock(tx: Tx, hooks: ChainHooks): Promise<Batch> {
    // The outer select runs once the lock is held, so the time is never from before the wait.
    const { now, ...before } = await tx.one<Position & { now: Date }>(sql`
      with locked as materialized (select ${POSITION} from tenant.ledger_heads for update)
      select seq, hash, state, clock_timestamp() as now from locked`);
    return new Batch(tx, before, now, hooks);
  }

  get ageMs(): number {
    return performance.now() - this.#lockedAt;
  }

  /** Runs one write. If it fails, the chain goes on from where it was before. */
  async add<T>(work: (tx: WriteTx) => Promise<T>): Promise<PromiseSettledResult<T>> {
    const own: Chain = { head: this.#head, committed: this.before.seq, ...this.hooks };
    const now = new Date(this.clock.getTime() + this.ageMs);
    const ended = await this.#transaction.part((tx, insertLater) =>
      work(Object.assign(tx, { now, insertLater, [chain]: own })),
    );
    if (ended.status === "fulfilled") this.#head = own.head;
    return ended;
  }

  /** Gives the ledger's new length, if it grew. */
  async finish(): Promise<number | undefined> {
    const { seq, hash, state } = this.#head;
    const moveHead = sql`
      update tenant.ledger_heads set seq = ${seq}, hash = ${hash}, only_calls_since = ${state}, only_calls_until = ${hash}
      returning seq`;
    const hasGrown = seq > this.before.seq;
    await this.#transaction.finish(hasGrown ? moveHead : undefined);
    return hasGrown ? seq : undefined;
  }
}
