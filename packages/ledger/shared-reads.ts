import { setImmediate } from "node:timers/promises";

/**
 * Lets concurrent callers share a read. A read that has already begun could miss a commit that the caller knows of, so
 * callers who arrive during a read share the next one.
 */
export class SharedReads<T> {
  readonly #running = new Map<string, Promise<T>>();
  readonly #next = new Map<string, Promise<T>>();

  constructor(private readonly read: (key: string) => Promise<T>) {}

  get(key: string): Promise<T> {
    const next = this.#next.get(key) ?? this.#readInTurn(key);
    this.#next.set(key, next);
    return next;
  }

  async #readInTurn(key: string): Promise<T> {
    await this.#running.get(key)?.catch(() => {});
    // The other requests that have arrived by now are parsed first, and so get the same read.
    await setImmediate();
    this.#next.delete(key);
    const running = this.read(key);
    this.#running.set(key, running);
    try {
      return await running;
    } finally {
      this.#running.delete(key);
    }
  }
}
