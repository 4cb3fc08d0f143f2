import { randomBytes } from "node:crypto";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Redis } from "ioredis";
import { expect, vi } from "vitest";
import { migrate } from "#db";
import { type Cluster, startCluster } from "../../../../apps/cli/local/cluster.ts";
import { freePort } from "../../../support/product/ports.ts";
import { Product } from "../../../support/product/product.ts";
import { startReplica } from "../../../support/product/replica.ts";
import { MIGRATIONS } from "../../../support/services/database.ts";
import { type RedisServer, startRedis } from "../../../support/services/redis.ts";
import type { Connector } from "./connector.ts";
import type { Answer } from "./history.ts";
import { prepareDisk, setUnwritable, type Unwritable } from "./unwritable.ts";

export const REPLICAS = [0, 1, 2];

/** Three replicas on a Postgres and a Redis of their own, and the ways to break each. A fault resolves once mended. */
export class Stage {
  readonly product = new Product();
  readonly exits: string[] = [];
  /** The replica of each call in flight. */
  readonly inFlight = new Set<{ replica: number; key?: string }>();
  /** While there is one, upstreams wait for it, and then answer or drop the line. */
  stall: { over: Promise<Answer>; caught: number } | undefined;
  /** While there is one, it is given the next approved call that reaches a service, and says when and how to answer. */
  trap: ((key: string) => Promise<Answer>) | undefined;
  /** The first tenant's. */
  connector: Connector | undefined;
  /** When the last long fault ended. Infinite during one. */
  calmSince = 0;
  /** How many calls have succeeded. */
  served = 0;
  readonly #restarting = new Set<number>();
  #dir: string;
  #postgres: Cluster;
  #redis: RedisServer;

  async start() {
    const { product } = this;
    this.#dir = await mkdtemp(join(tmpdir(), "countersign-faults-"));
    this.#redis = await startRedis();
    this.#postgres = await startCluster(this.#dir);
    const { superuserUrl, ownerUrl, runtimeUrl } = this.#postgres;
    await migrate({ ownerUrl, runtimeUrl, directory: MIGRATIONS });
    const port = await freePort();
    product.origin = `http://127.0.0.1:${port}`;
    product.database = { superuserUrl, runtimeUrl };
    product.env = {
      DATABASE_URL: runtimeUrl,
      REDIS_URL: this.#redis.url,
      PUBLIC_URL: product.origin,
      SECRET_KEY: randomBytes(32).toString("hex"),
      OUTBOUND_ALLOW: "127.0.0.1",
      LOG_LEVEL: "warn",
    };
    const durability = "select setting from pg_settings where name in ('fsync', 'synchronous_commit')";
    expect(await product.sql(durability)).toEqual([{ setting: "on" }, { setting: "on" }]);
    await prepareDisk(product);
    await Promise.all(REPLICAS.map((index) => this.#launch(index, index === 0 ? port : undefined)));
  }

  /** As a load balancer would have them. It does not notice one that is frozen. */
  get available(): number[] {
    const running = REPLICAS.filter((index) => !this.#restarting.has(index));
    return running.length > 0 ? running : REPLICAS;
  }

  urlOf(replica: number): string {
    return this.product.replicas[replica].url;
  }

  async kill(index: number) {
    const { port } = this.product.replicas[index];
    await this.#end(index, "SIGKILL", null);
    this.#restarting.add(index);
    // As a supervisor would. A replica does not start while Postgres is away.
    await vi.waitFor(() => this.#launch(index, port), { timeout: 120_000, interval: 200 });
    this.#restarting.delete(index);
  }

  /** Gives the function that thaws it. */
  freeze(index: number) {
    const { stop: signal } = this.product.replicas[index];
    void signal("SIGSTOP");
    return () => void signal("SIGCONT");
  }

  /** An immediate stop writes nothing out, so the next start recovers from the log. */
  async restartPostgres(mode: "fast" | "immediate", awayMs: number, struck: () => void) {
    if (mode === "immediate") {
      const pid = Number.parseInt(await readFile(join(this.#dir, "postgres", "postmaster.pid"), "utf8"), 10);
      process.kill(pid, "SIGQUIT");
    }
    await this.#postgres.stop();
    struck();
    await pause(awayMs);
    this.#postgres = await startCluster(this.#dir);
    expect(this.#postgres.runtimeUrl, "Postgres came back on another port").toBe(this.product.env.DATABASE_URL);
  }

  /** `struck` is called once writes fail. */
  async failWrites(how: Unwritable, lastsMs: number, struck: () => void) {
    await setUnwritable(this.product, how, true);
    struck();
    await pause(lastsMs);
    await setUnwritable(this.product, how, false);
  }

  async stopRedis(awayMs: number) {
    await this.#redis.stop();
    await pause(awayMs);
    this.#redis = await startRedis(this.#redis.url);
  }

  /** A flush alone would leave the subscriptions. */
  async flushRedis() {
    const redis = new Redis(this.#redis.url);
    await redis.flushall();
    await redis.client("KILL", "TYPE", "PUBSUB");
    redis.disconnect();
  }

  async stopReplicas() {
    await Promise.all(REPLICAS.map((index) => this.#end(index, "SIGTERM", 0)));
  }

  async stop() {
    await this.connector?.stop();
    await Promise.all(this.product.replicas.map((replica) => replica.stop("SIGKILL")));
    await Promise.all([this.#postgres?.stop(), this.#redis?.stop()]);
    await rm(this.#dir, { recursive: true, force: true });
  }

  async #launch(index: number, port?: number) {
    this.product.replicas[index] = await startReplica(this.product.env, port);
  }

  async #end(index: number, signal: NodeJS.Signals, expected: number | null) {
    const replica = this.product.replicas[index];
    const code = await replica.stop(signal);
    if (code !== expected) this.exits.push(`replica ${index} ended with ${code}: ${replica.log().slice(-2_000)}`);
  }
}
