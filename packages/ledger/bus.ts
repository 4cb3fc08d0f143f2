import type { Logger } from "pino";
import { openRedis } from "#db";

/**
 * Tells replicas that a tenant's ledger has grown or, under another id than a tenant's, that a relayed message waits.
 * Messages may be lost, so it only hastens the next poll.
 */
export interface Bus {
  publish(tenantId: string, seq: number): void;
  /** One listener a tenant. Gives the function that ends the subscription. */
  subscribe(tenantId: string, listener: (seq: number) => void): () => void;
  close(): void;
}

const CHANNEL = "countersign:head:";

export function openBus(redisUrl: string | undefined, log: Logger): Bus {
  const listeners = new Map<string, (seq: number) => void>();
  const publisher = redisUrl ? openRedis(redisUrl, { enableOfflineQueue: false }) : undefined;
  const subscriber = publisher?.duplicate({ autoResubscribe: false });
  // A command that fails while Redis is away is made up for by polling.
  const ignore = (): void => {};

  let reachable = true;
  subscriber?.on("error", (err) => {
    if (reachable) log.warn({ err }, "REDIS_URL is unreachable; changes reach other replicas by polling");
    reachable = false;
  });
  subscriber?.on("ready", () => {
    reachable = true;
    for (const tenantId of listeners.keys()) subscriber.subscribe(CHANNEL + tenantId).catch(ignore);
  });
  subscriber?.on("message", (channel, seq) => listeners.get(channel.slice(CHANNEL.length))?.(Number(seq)));

  return {
    publish(tenantId, seq) {
      listeners.get(tenantId)?.(seq);
      publisher?.publish(CHANNEL + tenantId, String(seq)).catch(ignore);
    },
    subscribe(tenantId, listener) {
      listeners.set(tenantId, listener);
      subscriber?.subscribe(CHANNEL + tenantId).catch(ignore);
      return () => {
        listeners.delete(tenantId);
        subscriber?.unsubscribe(CHANNEL + tenantId).catch(ignore);
      };
    },
    close() {
      publisher?.disconnect();
      subscriber?.disconnect();
    },
  };
}
