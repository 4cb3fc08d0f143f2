import {
  bytesOf,
  MAX_CONNECTION_WAITERS,
  MAX_QUEUED_WRITES_PER_TENANT,
  MAX_STATEMENT_SECONDS,
  type Position,
  RECALL_CACHE_BYTES,
  Refusal,
  Shares,
  SNAPSHOT_CACHE_BYTES,
  TenantCache,
} from "#core";
import { type Database, isUnavailable, sql, type Tx } from "#db";
import { GENESIS } from "#proof";
import type { EntryHook, SignHook, WriteTx } from "./append.ts";
import { Batch, type ChainHooks } from "./batch.ts";
import type { Bus } from "./bus.ts";
import { readPosition } from "./entry.ts";
import { SharedReads } from "./shared-reads.ts";
import { Writer } from "./writer.ts";

/** A tenant, and the ledger head at which a request sees it. A principal has both. */
interface TenantAtHead {
  readonly tenantId: string;
  readonly head: Position;
}

interface Snapshot {
  number: number;
  /** The state at which the value was read. Unset until that read has begun. */
  state?: string;
  value: Promise<unknown>;
}

/** All access to a tenant's state: writes run one at a time, and reads may be cached until something changes. */
export class Ledger {
  readonly #writers = new Map<string, Writer>();
  readonly #recalled = new TenantCache<{ state: string; value: unknown }>({ maxBytes: RECALL_CACHE_BYTES });
  readonly #snapshots = new TenantCache<Snapshot>({ maxBytes: SNAPSHOT_CACHE_BYTES });
  readonly #scans = new Shares({
    total: Number.MAX_SAFE_INTEGER,
    shareOf: () => 1,
    waitMs: MAX_STATEMENT_SECONDS * 1000,
    maxWaiting: MAX_CONNECTION_WAITERS,
    using: "too many checks and exports of its ledger under way",
  });
  /** `#begun` counts the snapshot reads started. `#arrivals` holds that count as each head was read. */
  #begun = 0;
  readonly #arrivals = new WeakMap<Position, number>();
  readonly #heads = new SharedReads(async (tenantId) => {
    const head = await this.db.withTenant(tenantId, "single-statement", readPosition);
    this.#arrivals.set(head, this.#begun);
    return head;
  });

  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly onEntry: EntryHook,
    private readonly sign?: SignHook,
  ) {}

  /** It stops when `signal` is aborted. */
  read<T>(tenantId: string, work: (tx: Tx) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.db.withTenant(tenantId, "read", work, signal);
  }

  /** Reads one page of a long scan. A tenant's scans take turns, so together they use one connection. */
  readInTurn<T>(tenantId: string, work: (tx: Tx) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#scans.during(tenantId, () => this.read(tenantId, work, signal), { signal });
  }

  /** The head, from a read that began after this call. */
  head(tenantId: string): Promise<Position> {
    return this.#heads.get(tenantId);
  }

  /**
   * Caches a small value that changes only with the ledger. A snapshot is reused if it was read at the caller's head,
   * or if its read began after that head was read. So the requests that follow a change share one read.
   * Pass `sizeOf` for a value that refers to objects which are kept anyway.
   */
  cached<T>(
    { tenantId, head }: TenantAtHead,
    name: string,
    load: (tx: Tx) => Promise<T>,
    sizeOf: (value: T) => number = bytesOf,
  ): Promise<T> {
    const known = this.#snapshots.get(tenantId, name);
    if (known && (known.state === head.state || known.number > (this.#arrivals.get(head) ?? Infinity)))
      return known.value as Promise<T>;
    const value = this.db.withTenant(tenantId, "cache", async (tx) => {
      snapshot.state = (await readPosition(tx)).state;
      return load(tx);
    });
    const snapshot: Snapshot = { number: ++this.#begun, value };
    this.#snapshots.set(tenantId, name, snapshot);
    const isKept = (): boolean => this.#snapshots.get(tenantId, name) === snapshot;
    value.then(
      (loaded) => isKept() && this.#snapshots.set(tenantId, name, snapshot, sizeOf(loaded)),
      () => isKept() && this.#snapshots.delete(tenantId, name),
    );
    return value;
  }

  /** Runs work under the tenant's lock. With `goesFirst`, as for a decision, it passes the writes that are waiting. */
  async write<T>(tenantId: string, work: (tx: WriteTx) => Promise<T>, goesFirst = false): Promise<T> {
    const turn = goesFirst ? "decision" : "other";
    if ((this.#writers.get(tenantId)?.waiting(turn) ?? 0) >= MAX_QUEUED_WRITES_PER_TENANT) {
      throw new Refusal("rate_limited", "Too many changes are waiting. Try again in a moment.", { retryAfter: 1 });
    }
    return this.#writerOf(tenantId).add(work, turn);
  }

  /** Like `write`, for recording what has already happened: it goes first, and is never refused. */
  writeFirst<T>(tenantId: string, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return this.#writerOf(tenantId).add(work, "outcome");
  }

  /** Stores something that needs no entry and no lock, and that a read can do without if Postgres takes no writes. */
  async noteIfWritable(tenantId: string, work: (tx: Tx) => Promise<void>): Promise<void> {
    await this.db.withTenant(tenantId, "write", work).catch((error: unknown) => {
      if (!isUnavailable(error)) throw error;
    });
  }

  /** Starts a tenant's ledger: `register` makes the tenant, and `work` is its first write, in one transaction. */
  begin<T>(tenantId: string, register: (tx: Tx) => Promise<void>, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return this.db.withTenant(tenantId, "ledger", async (tx) => {
      await register(tx);
      await tx.run(sql`insert into tenant.ledger_heads (seq, hash) values (${GENESIS.seq}, ${GENESIS.hash})`);
      const batch = await Batch.lock(tx, this.#hooksFor(tenantId));
      // The first write of a batch throws if it fails.
      const { value } = (await batch.add(work)) as PromiseFulfilledResult<T>;
      await batch.finish();
      return value;
    });
  }

  #writerOf(tenantId: string): Writer {
    const writer =
      this.#writers.get(tenantId) ??
      new Writer(this.db, tenantId, this.#hooksFor(tenantId), {
        grown: (seq) => this.bus.publish(tenantId, seq),
        idle: () => this.#writers.delete(tenantId),
      });
    this.#writers.set(tenantId, writer);
    return writer;
  }

  #hooksFor(tenantId: string): ChainHooks {
    return {
      onEntry: this.onEntry,
      sign: this.sign,
      recallAt: async (state, name, load) => {
        const known = this.#recalled.get(tenantId, name);
        return (known?.state === state ? known : this.#recalled.set(tenantId, name, { state, value: await load() }))
          .value;
      },
    };
  }
}
