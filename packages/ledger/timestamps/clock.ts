import type { Logger } from "pino";
import { type Head, MAX_TIMESTAMP_BACKOFF_SECONDS, REPORTS, TIMESTAMP_INTERVAL_SECONDS } from "#core";
import { CLOCK_QUEUE, type Database, enqueue, type Tx } from "#db";
import { signCheckpoint } from "../checkpoint.ts";
import { readHead } from "../entry.ts";
import type { Signer } from "../signature.ts";
import { growTreeIfBehind } from "../tree/growth.ts";
import type { Authority } from "./authority.ts";
import { lastTimestamp, storeTimestamp } from "./store.ts";

export const STAMP_JOB = "stamp_checkpoint";

const TREE_WAIT_MS = 30_000;

/** Has an outside authority stamp tenants' checkpoints. With no authority it does nothing. */
export class Clock {
  /** The back-off is for all tenants, so an authority that is down is asked no more often for there being many. */
  #failures = 0;
  #quietUntil = 0;

  constructor(
    private readonly db: Database,
    private readonly signer: Signer,
    private readonly authority: Authority | undefined,
    private readonly log: Logger,
  ) {}

  /** For a write that makes a receipt. The job has no key, for which the write could have to wait. */
  async stampSoon(tx: Tx, { seq }: Head): Promise<void> {
    if (this.authority) await enqueue(tx, STAMP_JOB, String(seq), { queue: CLOCK_QUEUE });
  }

  async stampIfGrown(tx: Tx): Promise<void> {
    if (this.authority && (await dueAt(tx)) !== undefined) await stampAt(tx, Date.now());
  }

  /**
   * The job. It holds no connection while the authority is asked, and never gives up. One for a receipt's `entry` does
   * nothing if a stamp covers that, so however many of a tenant's jobs wait, they cost the others one stamp.
   */
  async stamp(tenantId: string, entry?: number): Promise<void> {
    const { db, signer, authority } = this;
    const due = authority && (await db.withTenant(tenantId, "read", (tx) => dueAt(tx, entry)));
    if (!authority || due === undefined) return;
    const tryAt = (time: number): Promise<void> => db.withTenant(tenantId, "write", (tx) => stampAt(tx, time));
    const earliest = Math.max(due, this.#quietUntil);
    if (earliest > Date.now()) return tryAt(earliest);
    const { seq, root, checkpoint } = await db.withTenant(tenantId, "read", (tx) => signCheckpoint(tx, signer));
    if (!root) {
      // A small bundle could not be tied to this checkpoint.
      this.log.warn({ tenantId }, "a timestamp waits for the ledger's tree, which is behind or damaged");
      await db.withTenant(tenantId, "write", growTreeIfBehind);
      return tryAt(Date.now() + TREE_WAIT_MS);
    }
    const { stamp, fault } = await authority.stamp(Buffer.from(checkpoint));
    REPORTS.timestampAsked.publish(stamp ? "ok" : "failed");
    this.#failures = stamp ? 0 : this.#failures + 1;
    if (stamp) return db.withTenant(tenantId, "write", (tx) => storeTimestamp(tx, { seq, checkpoint, ...stamp }));
    this.log.warn({ tenantId, reason: fault }, "TIMESTAMP_URL gave no timestamp, and will be asked again");
    this.#quietUntil = Date.now() + Math.min(2 ** (this.#failures - 1), MAX_TIMESTAMP_BACKOFF_SECONDS) * 1000;
    return tryAt(this.#quietUntil);
  }

  async close(): Promise<void> {
    await this.authority?.close();
  }
}

/** When an entry, or else the head, may be stamped, unless it has been. */
async function dueAt(tx: Tx, entry?: number): Promise<number | undefined> {
  const last = await lastTimestamp(tx);
  if ((entry ?? (await readHead(tx)).seq) <= (last?.seq ?? 0)) return undefined;
  return last ? Date.now() + (TIMESTAMP_INTERVAL_SECONDS - Math.max(0, last.ageSeconds)) * 1000 : 0;
}

/** However many of a tenant's jobs have to wait, they become one. */
const stampAt = (tx: Tx, time: number): Promise<void> =>
  enqueue(tx, STAMP_JOB, "", { queue: CLOCK_QUEUE, runAt: new Date(time), isOnly: true });
