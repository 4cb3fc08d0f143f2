import { LRUCache } from "lru-cache";
import { MAX_IDLE_LINES, UPSTREAM_IDLE_SECONDS } from "#core";
import type { Line } from "../connector.ts";
import { Upstream } from "./upstream.ts";

/** A replica's ways to servers, by their line's key. Those that nothing uses are let go after a while, or to make room. */
export class Pool {
  readonly #used = new Map<string, { upstream: Upstream; users: number }>();
  readonly #idle = new LRUCache<string, Upstream>({
    max: MAX_IDLE_LINES,
    ttl: UPSTREAM_IDLE_SECONDS * 1000,
    ttlAutopurge: true,
    dispose: (upstream, key) => {
      if (this.#used.get(key)?.upstream !== upstream) void upstream.close();
    },
  });

  hold(line: Line): { upstream: Upstream; release(): void } {
    const { key } = line;
    const held = this.#used.get(key) ?? {
      upstream: this.#idle.get(key) ?? new Upstream(line, (newest) => this.hold(newest).release),
      users: 0,
    };
    this.#used.set(key, held);
    this.#idle.delete(key);
    held.users += 1;
    held.upstream.line = line;
    let released = false;
    const release = (): void => {
      if (released) return;
      released = true;
      held.users -= 1;
      if (held.users === 0 && this.#used.delete(key)) this.#idle.set(key, held.upstream);
    };
    return { upstream: held.upstream, release };
  }

  with<T>(line: Line, work: (upstream: Upstream) => Promise<T>): Promise<T> {
    const { upstream, release } = this.hold(line);
    return work(upstream).finally(release);
  }

  async close(): Promise<void> {
    const closing = [...this.#used.values()].map(({ upstream }) => upstream.close());
    this.#used.clear();
    this.#idle.clear();
    await Promise.all(closing);
  }
}
