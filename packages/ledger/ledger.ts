import { LRUCache } from "lru-cache";
import { type Head, MAX_QUEUED_WRITES_PER_TENANT, Refusal, SNAPSHOT_CACHE_ENTRIES } from "#core";
import { type Database, sql, type Tx } from "#db";
import { chain, type EntryHook, type WriteTx } from "./append.ts";
import type { Bus } from "./bus.ts";
import { GENESIS, readHead } from "./entry.ts";
import { SharedReads } from "./shared-reads.ts";

/** A tenant, and the ledger head at which a request sees it. A principal has both. */
interface TenantAtHead {
  readonly tenantId: string;
  readonly head: Head;
}

interface Snapshot {
  number: number;
  /** The hash of the head at which the value was read. Unset until that read has begun. */
  hash?: string;
  value: Promise<unknown>;
}

/** All access to a tenant's state: writes run one at a time, and reads may be cached until the head moves. */
export class Ledger {
  readonly #queues = new Map<string, { length: number; last: Promise<unknown> }>();
  readonly #snapshots = new LRUCache<string, Snapshot>({ max: SNAPSHOT_CACHE_ENTRIES });
  /** `#begun` counts the snapshot reads started. `#arrivals` holds that count as each head was read. */
  #begun = 0;
  readonly #arrivals = new WeakMap<Head, number>();
  readonly #heads = new SharedReads(async (tenantId) => {
    const head = await this.db.withTenant(tenantId, "single-statement", readHead);
    this.#arrivals.set(head, this.#begun);
    return head;
  });

  constructor(
    private readonly db: Database,
    private readonly bus: Bus,
    private readonly onEntry: EntryHook,
  ) {}

  read<T>(tenantId: string, work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.db.withTenant(tenantId, "read", work);
  }

  /** The head, from a read that began after this call. */
  head(tenantId: string): Promise<Head> {
    return this.#heads.get(tenantId);
  }

  /**
   * Caches a small value that changes only with the ledger. A snapshot is reused if it was read at the caller's head,
   * or if its read began after that head was read. So the requests that follow a change share one read.
   */
  cached<T>({ tenantId, head }: TenantAtHead, name: string, load: (tx: Tx) => Promise<T>): Promise<T> {
    const key = `${tenantId} ${name}`;
    const known = this.#snapshots.get(key);
    if (known && (known.hash === head.hash || known.number > (this.#arrivals.get(head) ?? Infinity)))
      return known.value as Promise<T>;
    const value = this.read(tenantId, async (tx) => {
      snapshot.hash = (await readHead(tx)).hash;
      return load(tx);
    });
    const snapshot: Snapshot = { number: ++this.#begun, value };
    this.#snapshots.set(key, snapshot);
    value.catch(() => this.#snapshots.peek(key) === snapshot && this.#snapshots.delete(key));
    return value;
  }

  /** Runs work under the tenant's lock. Writers wait here, without a connection, so one tenant cannot drain the pool. */
  async write<T>(tenantId: string, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    if ((this.#queues.get(tenantId)?.length ?? 0) >= MAX_QUEUED_WRITES_PER_TENANT) {
      throw new Refusal("rate_limited", "Too many changes are waiting. Try again in a moment.", { retryAfter: 1 });
    }
    return this.#inTurn(tenantId, () => this.#commit(tenantId, work));
  }

  /** Like `write`, for recording what has already happened: it is never refused, and has its own queue. */
  writeFirst<T>(tenantId: string, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return this.#inTurn(`${tenantId} first`, () => this.#commit(tenantId, work));
  }

  /** Starts a tenant's ledger: `register` makes the tenant, and `work` is its first write, in one transaction. */
  begin<T>(tenantId: string, register: (tx: Tx) => Promise<void>, work: (tx: WriteTx) => Promise<T>): Promise<T> {
    return this.#commit(tenantId, work, async (tx) => {
      await register(tx);
      await tx.run(sql`insert into tenant.ledger_heads (seq, hash) values (${GENESIS.seq}, ${GENESIS.hash})`);
    });
  }

  async #inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(name) ?? { length: 0, last: Promise.resolve() };
    this.#queues.set(name, queue);
    queue.length += 1;
    const result = queue.last.then(work);
    queue.last = result.catch(() => {});
    try {
      return await result;
    } finally {
      queue.length -= 1;
      if (queue.length === 0) this.#queues.delete(name);
    }
  }

  async #commit<T>(tenantId: string, work: (tx: WriteTx) => Promise<T>, first?: (tx: Tx) => Promise<void>): Promise<T> {
    const { result, movedTo } = await this.db.withTenant(tenantId, "write", async (tx) => {
      await first?.(tx);
      // The outer select runs once the lock is held, so the time is never from before the wait.
      const { now, ...before } = await tx.one<Head & { now: Date }>(sql`
        with locked as materialized (select seq, hash from tenant.ledger_heads for update)
        select seq, hash, clock_timestamp() as now from locked`);
      const writeTx: WriteTx = Object.assign(tx, { now, [chain]: { head: before, onEntry: this.onEntry } });
      const result = await work(writeTx);
      const { head } = writeTx[chain];
      if (head.seq === before.seq) return { result, movedTo: undefined };
      await tx.one(sql`update tenant.ledger_heads set seq = ${head.seq}, hash = ${head.hash} returning seq`);
      return { result, movedTo: head.seq };
    });
    if (movedTo !== undefined) this.bus.publish(tenantId, movedTo);
    return result;
  }
}
