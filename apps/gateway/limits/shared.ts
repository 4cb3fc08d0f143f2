import { once } from "node:events";
import { Redis } from "ioredis";

const PATIENCE_MS = 500;
const REST_MS = 2_000;

/** The counts that replicas share in Redis. If it is not configured or does not answer, each replica counts alone. */
export class SharedCounts {
  readonly #redis: Redis | undefined;
  #restUntil = 0;

  constructor(url: string | undefined) {
    const options = { enableOfflineQueue: false, autoResendUnfulfilledCommands: false, commandTimeout: PATIENCE_MS };
    // The bus reports when Redis is unreachable.
    this.#redis = url ? new Redis(url, options).on("error", () => {}) : undefined;
  }

  /** Runs a Lua script. Gives undefined if Redis does not answer, and then skips Redis for a while. */
  async run<T>(script: string, keys: string[], values: (string | number)[]): Promise<T | undefined> {
    if (this.#redis?.status !== "ready" || Date.now() < this.#restUntil) return undefined;
    try {
      return (await this.#redis.eval(script, keys.length, ...keys.map((key) => `countersign:${key}`), ...values)) as T;
    } catch {
      this.#restUntil = Date.now() + REST_MS;
      return undefined;
    }
  }

  /** Waits briefly for the first connection, for a task that cannot count alone. */
  async connected(): Promise<void> {
    if (!this.#redis || this.#redis.status === "ready") return;
    await once(this.#redis, "ready", { signal: AbortSignal.timeout(REST_MS) }).catch(() => {});
  }

  close(): void {
    this.#redis?.disconnect();
  }
}
