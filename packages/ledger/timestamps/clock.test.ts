import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { MAX_UNSTORED_TREE_ENTRIES } from "#core";
import { useBareLedgers } from "../../../test/support/services/bare-ledger.ts";
import { startHttpService } from "../../../test/support/upstreams/http-service.ts";
import { openAuthorities } from "../../../test/support/upstreams/timestamp-authority.ts";
import { Authority } from "./authority.ts";
import { Clock } from "./clock.ts";
import { timestampCovering } from "./store.ts";

const bare = useBareLedgers();
const { certify, reply, close } = openAuthorities();
let service, authority;
let status = 200;

beforeAll(async () => {
  await certify("clock", "stamps");
  service = await startHttpService({ "/": async ({ bytes }) => ({ status, body: await reply("clock", bytes) }) });
  authority = new Authority(service.url, {});
});
afterAll(() => Promise.all([authority.close(), service.stop(), close()]));

/** A new clock, and a tenant with three entries. */
async function begin() {
  const tenant = await bare.tenant(3);
  return {
    ...tenant,
    clock: new Clock(bare.db, bare.signer, authority, bare.log),
    stampedOn: (day: string) => tenant.own(`update tenant.ledger_timestamps set stored_at = '${day}' where true`),
    covering: async (seq: number) => (await bare.ledger.read(tenant.id, (tx) => timestampCovering(tx, seq)))?.seq,
  };
}

it("asks once for all of a tenant's waiting receipts, and a bundle gets the earliest stamp that covers its own", async () => {
  const { clock, id, grow, stampedOn, covering, jobs } = await begin();
  await clock.stamp(id, 1);
  await Promise.all([grow(3), stampedOn("2000-01-01")]);
  for (const entry of [2, 3]) await clock.stamp(id, entry);
  expect([await covering(3), await covering(4), await jobs()]).toEqual([3, undefined, []]);
  await clock.stamp(id, 4);
  expect([await covering(3), await covering(4)]).toEqual([3, 6]);
});

it("leaves receipts that follow a stamp closely to one later job", async () => {
  const { clock, id, grow, stampedOn, covering, jobs } = await begin();
  await clock.stamp(id);
  await Promise.all([grow(3), stampedOn("2999-01-01")]);
  for (const entry of [4, 5]) await clock.stamp(id, entry);
  expect([await covering(4), await jobs()]).toEqual([undefined, ["stamp_checkpoint"]]);
});

it("queues the hour's stamp only if the ledger has grown", async () => {
  const { clock, id, grow, jobs } = await begin();
  const hourly = () => bare.db.withTenant(id, "write", (tx) => clock.stampIfGrown(tx)).then(jobs);
  await clock.stamp(id);
  expect(await hourly()).toEqual([]);
  await grow(1);
  expect(await hourly()).toEqual(["stamp_checkpoint"]);
});

it("stamps no checkpoint without a root, and has the tree grown first", async () => {
  const { clock, id, own, covering, jobs } = await begin();
  await own(`update tenant.ledger_heads set seq = ${MAX_UNSTORED_TREE_ENTRIES + 1} where true`);
  await clock.stamp(id);
  expect([await covering(1), await jobs()]).toEqual([undefined, ["grow_tree", "stamp_checkpoint"]]);
});

it("asks for no other tenant while it backs off, and keeps a job for each", async () => {
  const [{ clock, ...first }, second] = [await begin(), await begin()];
  const before = service.requests.length;
  status = 503;
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  for (const { id } of [first, second]) await clock.stamp(id, 1);
  expect(service.requests).toHaveLength(before + 1);
  expect([await first.jobs(), await second.jobs()]).toEqual([["stamp_checkpoint"], ["stamp_checkpoint"]]);
});
