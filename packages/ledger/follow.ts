import type { Logger } from "pino";
import type { LedgerEntry } from "#api";
import { HEAD_POLL_MS } from "#core";
import type { Bus } from "./bus.ts";
import { readEntries } from "./entry.ts";
import type { Ledger } from "./ledger.ts";

type Listener = (entries: LedgerEntry[]) => Promise<void>;

interface Followed {
  cursor: number;
  listeners: Set<Listener>;
  reading: boolean;
  behind: boolean;
  stop(): void;
}

const BATCH_ENTRIES = 500;

/** Follows the ledgers of the tenants that someone on this replica listens to. */
export class Follower {
  readonly #tenants = new Map<string, Followed>();

  constructor(
    private readonly ledger: Ledger,
    private readonly bus: Bus,
    private readonly log: Logger,
  ) {}

  /**
   * Gives the listener every entry that is committed from now on, in order, and perhaps some after `afterSeq` that
   * came before. Listeners handle their own errors. Gives the function that stops listening.
   */
  follow(tenantId: string, afterSeq: number, listener: Listener): () => void {
    const followed = this.#tenants.get(tenantId) ?? this.#start(tenantId, afterSeq);
    followed.listeners.add(listener);
    return () => {
      if (followed.listeners.delete(listener) && followed.listeners.size === 0) followed.stop();
    };
  }

  /** Whether a listener that began now would miss an entry after this one. */
  isPast(tenantId: string, seq: number): boolean {
    const followed = this.#tenants.get(tenantId);
    return followed !== undefined && (followed.reading || followed.cursor > seq);
  }

  #start(tenantId: string, cursor: number): Followed {
    const wake = (): void => void this.#catchUp(tenantId, followed);
    const poll = setInterval(wake, HEAD_POLL_MS);
    const unsubscribe = this.bus.subscribe(tenantId, (seq) => {
      if (seq > followed.cursor) wake();
    });
    const stop = (): void => {
      clearInterval(poll);
      unsubscribe();
      this.#tenants.delete(tenantId);
    };
    const followed: Followed = { cursor, listeners: new Set(), reading: false, behind: false, stop };
    this.#tenants.set(tenantId, followed);
    return followed;
  }

  async #catchUp(tenantId: string, followed: Followed): Promise<void> {
    followed.behind = true;
    if (followed.reading) return;
    followed.reading = true;
    try {
      while (followed.behind && followed.listeners.size > 0) {
        followed.behind = false;
        const entries = await this.ledger.read(tenantId, (tx) => readEntries(tx, followed.cursor, BATCH_ENTRIES));
        const last = entries.at(-1);
        if (!last) continue;
        await Promise.all([...followed.listeners].map((listener) => listener(entries)));
        followed.cursor = last.seq;
        if (entries.length === BATCH_ENTRIES) followed.behind = true;
      }
    } catch (err) {
      this.log.warn({ err, tenantId }, "could not follow the ledger; the next poll tries again");
    } finally {
      followed.reading = false;
    }
  }
}
