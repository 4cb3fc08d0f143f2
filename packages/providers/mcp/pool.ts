import { LRUCache } from "lru-cache";
import { MAX_IDLE_SERVICE_CLIENTS, UPSTREAM_IDLE_SECONDS } from "#core";
import type { ServiceClient } from "../driver.ts";
import { Upstream } from "./upstream.ts";

/** A replica's connections to MCP servers, by client key. Unused ones are closed after a while, or to make room. */
export class Pool {
  readonly #used = new Map<string, { upstream: Upstream; users: number }>();
  readonly #idle = new LRUCache<string, Upstream>({
    max: MAX_IDLE_SERVICE_CLIENTS,
    ttl: UPSTREAM_IDLE_SECONDS * 1000,
    ttlAutopurge: true,
    dispose: (upstream, key) => {
      if (this.#used.get(key)?.upstream !== upstream) void upstream.close();
    },
  });

  hold(client: ServiceClient): { upstream: Upstream; release(): void } {
    const { key } = client;
    const held = this.#used.get(key) ?? {
      upstream: this.#idle.get(key) ?? new Upstream(client, (newest) => this.hold(newest).release),
      users: 0,
    };
    this.#used.set(key, held);
    this.#idle.delete(key);
    held.users += 1;
    held.upstream.client = client;
    let released = false;
    const release = (): void => {
      if (released) return;
      released = true;
      held.users -= 1;
      if (held.users === 0 && this.#used.delete(key)) this.#idle.set(key, held.upstream);
    };
    return { upstream: held.upstream, release };
  }

  with<T>(client: ServiceClient, work: (upstream: Upstream) => Promise<T>): Promise<T> {
    const { upstream, release } = this.hold(client);
    return work(upstream).finally(release);
  }

  /** Ends the sessions with one provider that are not in use, at the server too. */
  discard(tenantId: string, provider: string): void {
    for (const [key, upstream] of [...this.#idle.entries()]) {
      if (upstream.client.tenantId !== tenantId || upstream.client.provider !== provider) continue;
      upstream.discard();
      this.#idle.delete(key);
    }
  }

  async close(): Promise<void> {
    const closing = [...this.#used.values()].map(({ upstream }) => upstream.close());
    this.#used.clear();
    this.#idle.clear();
    await Promise.all(closing);
  }
}
