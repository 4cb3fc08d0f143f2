import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { PromptListing } from "#catalog";
import { MAX_BUFFERED_PROMPT_COUNTS, PROMPT_USE_FLUSH_MS, PROMPT_USE_PATIENCE_MS, type Principal } from "#core";
import { type Database, isOrphan } from "#db";
import { Batch, type Measure, today } from "./batch.ts";
import { storeBatch } from "./store.ts";

/** Each tenant's counts are written at a different second of the minute, to spread the load. */
const untilTurnOf = (tenantId: string): number =>
  PROMPT_USE_PATIENCE_MS - ((Date.now() + Number.parseInt(tenantId.slice(0, 8), 16)) % PROMPT_USE_PATIENCE_MS);

/** Counts in memory and writes in batches, so that no request waits for a count or fails because of one. */
export class PromptMeter {
  readonly #waiting = new Map<string, Batch>();
  /** The hosts that have made a request in the last hour. */
  readonly #present = new LRUCache<string, true>({ max: MAX_BUFFERED_PROMPT_COUNTS, ttl: 3_600_000 });
  #size = 0;
  #dropped = 0;
  #flushing: Promise<void> | undefined;
  readonly #timer = setInterval(() => this.#flushUnlessBusy(), PROMPT_USE_FLUSH_MS).unref();

  constructor(
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  /** Counts any request, so that a host that never lists prompts can be told from one that was not used. */
  active(by: Principal): void {
    const host = `${by.tenantId} ${by.client.name}`;
    const isKnown = this.#present.has(host);
    if (!isKnown) this.#present.set(host, true);
    // A known host's count can wait: writing every tenant's every few seconds would cost more than the requests do.
    this.#count(by, "requests", "", isKnown ? untilTurnOf(by.tenantId) : 0);
  }

  listed(by: Principal, offered: PromptListing[]): void {
    this.#count(by, "lists");
    this.#note(by, offered);
  }

  /** Counts a use of a prompt. A name that the member is not offered is ignored. */
  served(by: Principal, measure: "gets" | "templates", name: string, offered: PromptListing[]): void {
    const prompt = offered.find((candidate) => candidate.name === name);
    if (!prompt) return;
    this.#count(by, measure, name);
    this.#note(by, [prompt]);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#flushing;
    await this.#flush(Infinity);
  }

  #count({ tenantId, client }: Principal, measure: Measure, prompt = "", patienceMs = 0): void {
    this.#keep(tenantId, (batch) => (batch.tallyOf(today(), client.name, prompt)[measure] += 1), patienceMs);
  }

  #note({ tenantId }: Principal, offered: PromptListing[]): void {
    const since = new Date();
    for (const { name, title = "", description = "" } of offered)
      this.#keep(tenantId, (batch) => batch.note({ prompt: name, title, description, since }));
  }

  #keep(tenantId: string, change: (batch: Batch) => void, patienceMs = 0): void {
    if (this.#size >= MAX_BUFFERED_PROMPT_COUNTS) {
      this.#dropped += 1;
      return;
    }
    const batch = this.#waiting.get(tenantId) ?? new Batch();
    this.#waiting.set(tenantId, batch);
    const before = batch.size;
    change(batch);
    batch.dueAt = Math.min(batch.dueAt, Date.now() + patienceMs);
    this.#size += batch.size - before;
  }

  #flushUnlessBusy(): void {
    this.#flushing ??= this.#flush(Date.now()).finally(() => {
      this.#flushing = undefined;
    });
  }

  async #flush(until: number): Promise<void> {
    if (this.#dropped > 0) this.log.error({ dropped: this.#dropped }, "the buffer of prompt counts overflowed");
    this.#dropped = 0;
    for (const [tenantId, batch] of [...this.#waiting].filter(([, { dueAt }]) => dueAt <= until)) {
      this.#waiting.delete(tenantId);
      this.#size -= batch.size;
      try {
        await this.db.withTenant(tenantId, "write", (tx) => storeBatch(tx, batch));
      } catch (err) {
        if (isOrphan(err)) continue;
        this.log.warn({ err, tenantId }, "could not write the prompt counts; keeping them");
        for (const tally of batch.tallies.values()) this.#keep(tenantId, (next) => next.add(tally));
        for (const wording of batch.wordings) this.#keep(tenantId, (next) => next.note(wording));
      }
    }
  }
}
