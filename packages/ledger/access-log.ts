import type { Logger } from "pino";
import { MAX_BUFFERED_ACCESS_RECORDS, MAX_LABEL_CHARS, oneLine, type Principal, REPORTS, Refusal } from "#core";
import { type Database, isOrphan, sql } from "#db";

interface AccessRecord {
  at: Date;
  member_id: string;
  client_id: string;
  action: string;
  target: string;
  outcome: string;
}

const FLUSH_MS = 1_000;
// A busy tenant's records are written more often, because one large batch would hold up other tenants' requests.
const EARLY_FLUSH_MS = 100;
const EARLY_RECORDS = 50;

/**
 * Records who read or ran what, and what was refused. It writes batches in its own transactions, so a refusal is kept
 * even though the refused transaction rolls back.
 */
export class AccessLog {
  #waiting = new Map<string, AccessRecord[]>();
  #size = 0;
  #dropped = 0;
  #flushed: Promise<void> = Promise.resolve();
  readonly #timer = setInterval(() => this.#flushInTurn(), FLUSH_MS).unref();

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  /** Runs work and records how it ended: `ok`, a refusal's code, or `error`. */
  async around<T>(by: Principal, action: string, target: string, work: () => Promise<T>): Promise<T> {
    let outcome = "ok";
    try {
      return await work();
    } catch (error) {
      outcome = error instanceof Refusal ? error.code : "error";
      throw error;
    } finally {
      const record = { at: new Date(), member_id: by.memberId, client_id: by.client.id, action, outcome };
      this.#keep(by.tenantId, { ...record, target: oneLine(target.slice(0, MAX_LABEL_CHARS)) });
    }
  }

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#flushInTurn();
  }

  #keep(tenantId: string, record: AccessRecord): void {
    if (this.#size >= MAX_BUFFERED_ACCESS_RECORDS) {
      this.#dropped += 1;
      REPORTS.accessRecordDropped.publish(undefined);
      return;
    }
    this.#size += 1;
    const records = this.#waiting.get(tenantId);
    if (!records) this.#waiting.set(tenantId, [record]);
    else if (records.push(record) === EARLY_RECORDS)
      setTimeout(() => this.#flushInTurn([tenantId]), EARLY_FLUSH_MS).unref();
  }

  #flushInTurn(tenantIds?: string[]): Promise<void> {
    this.#flushed = this.#flushed.then(() => this.#flush(tenantIds ?? [...this.#waiting.keys()]));
    return this.#flushed;
  }

  async #flush(tenantIds: string[]): Promise<void> {
    if (this.#dropped > 0) this.log.error({ dropped: this.#dropped }, "the access log's buffer overflowed");
    this.#dropped = 0;
    for (const tenantId of tenantIds) {
      const records = this.#waiting.get(tenantId);
      if (!records) continue;
      this.#waiting.delete(tenantId);
      this.#size -= records.length;
      try {
        await this.db.withTenant(tenantId, "write", (tx) =>
          tx.run(sql`
            insert into tenant.access_log (at, member_id, client_id, action, target, outcome)
            select at, member_id, client_id, action, target, outcome
            from json_populate_recordset(null::tenant.access_log, ${JSON.stringify(records)})`),
        );
      } catch (err) {
        if (isOrphan(err)) continue;
        this.log.warn({ err, tenantId }, "could not write the access log; keeping its records");
        // They wait for the next full round, and not for an early one.
        this.#waiting.set(tenantId, [...records, ...(this.#waiting.get(tenantId) ?? [])]);
        this.#size += records.length;
      }
    }
  }
}
