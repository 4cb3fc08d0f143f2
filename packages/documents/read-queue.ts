import { MAX_QUEUED_READS, MAX_QUEUED_READS_PER_TENANT, MAX_READERS, Refusal } from "#core";

/** The queue for the reader processes. A tenant reads one file at a time, so its slow files delay only its own. */
export class ReadQueue {
  readonly #reading = new Set<string>();
  readonly #waiting: { tenantId: string; start(): void }[] = [];

  async inTurn<T>(tenantId: string, work: () => Promise<T>): Promise<T> {
    const own = this.#waiting.filter((waiter) => waiter.tenantId === tenantId).length;
    if (this.#waiting.length >= MAX_QUEUED_READS || own >= MAX_QUEUED_READS_PER_TENANT) {
      throw new Refusal("rate_limited", "Too many files are waiting to be read. Try again in a moment.", {
        retryAfter: 5,
      });
    }
    await new Promise<void>((start) => {
      this.#waiting.push({ tenantId, start });
      this.#advance();
    });
    try {
      return await work();
    } finally {
      this.#reading.delete(tenantId);
      // Its other files go to the back, so that two busy tenants cannot keep a third waiting.
      this.#waiting.sort((a, b) => Number(a.tenantId === tenantId) - Number(b.tenantId === tenantId));
      this.#advance();
    }
  }

  #advance(): void {
    const next = this.#waiting.find(({ tenantId }) => !this.#reading.has(tenantId));
    if (!next || this.#reading.size >= MAX_READERS) return;
    this.#waiting.splice(this.#waiting.indexOf(next), 1);
    this.#reading.add(next.tenantId);
    next.start();
  }
}
