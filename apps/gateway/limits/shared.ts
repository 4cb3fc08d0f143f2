import { once } from "node:events";
import { type Redis, ReplyError } from "ioredis";
import type { Logger } from "pino";
import { openRedis } from "#db";

const PATIENCE_MS = 500;
const REST_MS = 2_000;
const WARN_EVERY_MS = 600_000;

/** The counts that replicas share in Redis. If it is not configured or does not answer, each replica counts alone. */
export class SharedCounts {
  readonly #redis: Redis | undefined;
  #restUntil = 0;
  #warnAfter = 0;

  constructor(
    url: string | undefined,
    private readonly log: Logger,
  ) {
    const options = { enableOfflineQueue: false, autoResendUnfulfilledCommands: false, commandTimeout: PATIENCE_MS };
    // The bus reports when Redis is unreachable.
    this.#redis = url ? openRedis(url, options) : undefined;
    // Redis Cluster refuses a script with keys of two slots. This finds that out before a limit depends on it.
    this.#redis?.on("ready", () => void this.run("return 1", ["a", "b"], []));
  }

  /** Runs a Lua script. Gives undefined if Redis does not answer, and then skips Redis for a while. */
  async run<T>(script: string, keys: string[], values: (string | number)[]): Promise<T | undefined> {
    if (this.#redis?.status !== "ready" || Date.now() < this.#restUntil) return undefined;
    try {
      return (await this.#redis.eval(script, keys.length, ...keys.map((key) => `countersign:${key}`), ...values)) as T;
    } catch (error) {
      if (error instanceof ReplyError) this.#warn((error as Error).message);
      this.#restUntil = Date.now() + REST_MS;
      return undefined;
    }
  }

  #warn(answer: string): void {
    if (Date.now() < this.#warnAfter) return;
    this.#warnAfter = Date.now() + WARN_EVERY_MS;
    const what = /^(CROSSSLOT|MOVED|CLUSTERDOWN)/.test(answer)
      ? "names a Redis Cluster, which is not supported"
      : "refuses scripts";
    this.log.warn({ answer }, `REDIS_URL ${what}, so each replica counts rates and streams alone`);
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
