import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { MAX_UNSTORED_TREE_ENTRIES } from "#core";
import { Database } from "#db";
import { GENESIS } from "#proof";
import { lengthenLedger } from "../../../test/support/compliance/long-ledger.ts";
import { createDatabase, query } from "../../../test/support/services/database.ts";
import { startHttpService } from "../../../test/support/upstreams/http-service.ts";
import { openAuthorities } from "../../../test/support/upstreams/timestamp-authority.ts";
import { Authority } from "./authority.ts";
import { Clock } from "./clock.ts";
import { timestampCovering } from "./store.ts";

const log = pino({ level: "silent" });
const { certify, reply, close } = openAuthorities();
const sql = (text: string, values?) => query(database.superuserUrl, text, values);
const signer = { sign: async (_tx, _type, payload) => JSON.stringify(payload) };
let database, db, service, authority;
let status = 200;

beforeAll(async () => {
  [database] = await Promise.all([createDatabase(), certify("clock", "stamps")]);
  db = new Database(database.runtimeUrl, log, 1);
  service = await startHttpService({ "/": async ({ bytes }) => ({ status, body: await reply("clock", bytes) }) });
  authority = new Authority(service.url, {});
});
afterAll(async () => {
  await Promise.all([db.close(), authority.close(), service.stop(), close()]);
  await database.drop();
});

/** A tenant with three entries. No worker runs, so its jobs stay in the queue. */
async function newTenant() {
  const id = randomUUID();
  await sql("insert into directory.tenants (id, slug, name) values ($1, $2, 'Test')", [id, id]);
  await sql("insert into tenant.ledger_heads (tenant_id, seq, hash) values ($1, 0, $2)", [id, GENESIS.hash]);
  const grow = () => lengthenLedger({ sql }, id, 3);
  await grow();
  return {
    id,
    grow,
    stampedOn: (day) => sql("update tenant.ledger_timestamps set stored_at = $2 where tenant_id = $1", [id, day]),
    covering: async (seq) => (await db.withTenant(id, "read", (tx) => timestampCovering(tx, seq)))?.seq,
    jobs: async () =>
      (await sql("select task_identifier from graphile_worker.jobs where key like $1 order by 1", [`${id}%`])).map(
        (job) => job.task_identifier,
      ),
  };
}

it("asks once for all of a tenant's waiting receipts, and a bundle gets the earliest stamp that covers its own", async () => {
  const [clock, { id, grow, stampedOn, covering, jobs }] = [new Clock(db, signer, authority, log), await newTenant()];
  await clock.stamp(id, 1);
  await Promise.all([grow(), stampedOn("2000-01-01")]);
  for (const entry of [2, 3]) await clock.stamp(id, entry);
  expect([await covering(3), await covering(4), await jobs()]).toEqual([3, undefined, []]);
  await clock.stamp(id, 4);
  expect([await covering(3), await covering(4)]).toEqual([3, 6]);
});

it("leaves receipts that follow a stamp closely to one later job", async () => {
  const [clock, { id, grow, stampedOn, covering, jobs }] = [new Clock(db, signer, authority, log), await newTenant()];
  await clock.stamp(id);
  await Promise.all([grow(), stampedOn("2999-01-01")]);
  for (const entry of [4, 5]) await clock.stamp(id, entry);
  expect([await covering(4), await jobs()]).toEqual([undefined, ["stamp_checkpoint"]]);
});

it("queues the hour's stamp only if the ledger has grown", async () => {
  const [clock, { id, grow, jobs }] = [new Clock(db, signer, authority, log), await newTenant()];
  const hourly = () => db.withTenant(id, "write", (tx) => clock.stampIfGrown(tx)).then(jobs);
  await clock.stamp(id);
  expect(await hourly()).toEqual([]);
  await grow();
  expect(await hourly()).toEqual(["stamp_checkpoint"]);
});

it("stamps no checkpoint without a root, and has the tree grown first", async () => {
  const { id, covering, jobs } = await newTenant();
  await sql("update tenant.ledger_heads set seq = $2 where tenant_id = $1", [id, MAX_UNSTORED_TREE_ENTRIES + 1]);
  await new Clock(db, signer, authority, log).stamp(id);
  expect([await covering(1), await jobs()]).toEqual([undefined, ["grow_tree", "stamp_checkpoint"]]);
});

it("asks for no other tenant while it backs off, and keeps a job for each", async () => {
  const [clock, first, second] = [new Clock(db, signer, authority, log), await newTenant(), await newTenant()];
  const before = service.requests.length;
  status = 503;
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  for (const { id } of [first, second]) await clock.stamp(id, 1);
  expect(service.requests).toHaveLength(before + 1);
  expect([await first.jobs(), await second.jobs()]).toEqual([["stamp_checkpoint"], ["stamp_checkpoint"]]);
});
