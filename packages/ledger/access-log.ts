import type { Logger } from "pino";
import { ACCESS_BATCH_RECORDS, MAX_BUFFERED_ACCESS_RECORDS, type Principal, REPORTS } from "#core";
import { type Database, isOrphan } from "#db";
import { CallRecord } from "./access-record.ts";
import { type Finished, storeRecords } from "./access-store.ts";

// Short enough that a record is committed within the second that a killed replica may lose.
const FLUSH_MS = 800;
// A busy tenant's records are written more often, because one large batch would hold up other tenants' requests.
const EARLY_FLUSH_MS = 100;
const EARLY_RECORDS = 50;

/** A record with long arguments takes the room of several. */
const roomFor = ({ json }: Finished): number => Math.ceil(json.length / 1_000);

/**
 * Gives each call one record. It writes batches in its own transactions, so a refusal is kept even though the refused
 * transaction rolls back. A write also commits its record itself: see `CallRecord.writeAhead`.
 */
export class AccessLog {
  #waiting = new Map<string, Finished[]>();
  #size = 0;
  #dropped = 0;
  #flushed: Promise<void> = Promise.resolve();
  readonly #timer = setInterval(() => this.flush(), FLUSH_MS).unref();

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  /** Runs work and records how it ended. What a call reads on its way is its subject, and no call of its own. */
  async around<T>(by: Principal, action: string, target: string, work: (call: CallRecord) => Promise<T>): Promise<T> {
    const call = new CallRecord(by, action, target);
    const outer = by.partOf as CallRecord | undefined;
    if (outer && !outer.hasEnded && (action === "read" || action === "prompt")) {
      outer.subject ??= target;
      return work(call);
    }
    try {
      return await work(call);
    } catch (error) {
      call.noteFailure(error);
      throw error;
    } finally {
      this.keep(by, call);
    }
  }

  /** Records a call that was refused before any work began. */
  refused(by: Principal, action: string, target: string, refusal: unknown): void {
    const call = new CallRecord(by, action, target);
    call.noteFailure(refusal);
    this.keep(by, call);
  }

  /** Ends a call, and queues its record. */
  keep({ tenantId }: Principal, call: CallRecord): void {
    call.hasEnded = true;
    if (this.#size >= MAX_BUFFERED_ACCESS_RECORDS) {
      this.#dropped += 1;
      REPORTS.accessRecordDropped.publish(undefined);
      return;
    }
    const record = { id: call.id, json: JSON.stringify(call.row()), mayExist: call.isWrittenAhead };
    this.#size += roomFor(record);
    const records = this.#waiting.get(tenantId);
    if (!records) this.#waiting.set(tenantId, [record]);
    else if (records.push(record) === EARLY_RECORDS) setTimeout(() => this.flush([tenantId]), EARLY_FLUSH_MS).unref();
  }

  /** Stores what this replica holds, of these tenants or of all. */
  flush(tenantIds?: string[]): Promise<void> {
    this.#flushed = this.#flushed.then(async () => {
      if (this.#dropped > 0) this.log.error({ dropped: this.#dropped }, "the access log's buffer overflowed");
      this.#dropped = 0;
      for (const tenantId of tenantIds ?? [...this.#waiting.keys()]) await this.#store(tenantId);
    });
    return this.#flushed;
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.flush();
  }

  async #store(tenantId: string): Promise<void> {
    const records = this.#waiting.get(tenantId) ?? [];
    this.#waiting.delete(tenantId);
    while (records.length > 0) {
      const batch = records.splice(0, ACCESS_BATCH_RECORDS);
      try {
        await this.db.withTenant(tenantId, "write", (tx) => storeRecords(tx, batch));
      } catch (err) {
        if (!isOrphan(err)) {
          this.log.warn({ err, tenantId }, "could not write the access log; keeping its records");
          for (const record of batch) record.mayExist = true;
          // They wait for the next full round, and not for an early one.
          this.#waiting.set(tenantId, [...batch, ...records, ...(this.#waiting.get(tenantId) ?? [])]);
          return;
        }
      }
      for (const record of batch) this.#size -= roomFor(record);
    }
  }
}
