import { Redis } from "ioredis";
import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { isPortFree } from "../../../apps/cli/local/ports.ts";
import { startRedis } from "./redis.ts";

async function ping(url: string): Promise<string> {
  const redis = new Redis(url);
  return redis.ping().finally(() => redis.disconnect());
}

test("the shared Postgres has an owner who is not a superuser", async () => {
  const url = new URL(inject("postgresUrl"));
  url.username = "countersign_owner";
  url.password = inject("ownerPassword");
  const client = new pg.Client(url.href);
  await client.connect();
  onTestFinished(() => client.end());
  const { rows } = await client.query("select rolsuper, rolbypassrls from pg_roles where rolname = current_user");
  expect(rows).toEqual([{ rolsuper: false, rolbypassrls: false }]);
});

test("a test's own Redis stops and comes back without touching the shared one", async () => {
  const first = await startRedis();
  await first.stop();
  expect(await isPortFree(Number(new URL(first.url).port))).toBe(true);
  expect(await ping(inject("redisUrl"))).toBe("PONG");

  const second = await startRedis(first.url);
  onTestFinished(second.stop);
  expect(await ping(first.url)).toBe("PONG");
});
