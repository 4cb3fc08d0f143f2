import pg from "pg";
import { pino } from "pino";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Database } from "#db";
import { CallRecord, sweepAccessLog } from "#ledger";
import { storeRecords } from "../../packages/ledger/access-store.ts";
import { useGateway } from "../support/product/gateway.ts";
import { startSiem } from "../support/upstreams/siem.ts";

const gateway = useGateway();
const SOON = { timeout: 30_000, interval: 200 };
let siem;
let db;
let admin;

beforeAll(async () => {
  ({ admin } = gateway.tenant);
  siem = await startSiem();
  db = new Database(gateway.product.database.runtimeUrl, pino({ level: "silent" }), 4);
});
afterAll(async () => {
  await gateway.sql("delete from tenant.siems where tenant_id = $1");
  siem.stop();
  await db.close();
});

/** What another replica would store for a call that began so many days ago. */
function oldCall(days: number) {
  const by = { memberId: gateway.tenant.id, client: { id: "late" } };
  const call = new CallRecord(by, "command", `days ${days}`);
  return { id: call.id, json: JSON.stringify({ ...call.row(), at: new Date(Date.now() - days * 86_400_000) }) };
}
const inTenant = (work) => db.withTenant(gateway.tenant.id, "write", work);
const commands = () => siem.calls().map(({ command }) => command);

it("refuses a header or an address that would break the request", async () => {
  const { url } = siem.settings;
  const headers = ["Host", "content-length", "Webhook-Signature", "A B"].map((name) => ({ name, value: "x" }));
  for (const body of [
    ...[...headers, { name: "X-Key", value: "a\r\nb: c" }].map((header) => ({ url, header })),
    { url: url.replace("//", "//user:word@") },
    {},
  ])
    expect((await admin.api("PUT", "/siem", body)).body.code, JSON.stringify(body)).toBe("invalid_input");
});

it("gets every call and entry after an outage, also one that commits late, and holds the sweep until then", async () => {
  siem.isDown = true;
  siem.maxBytes = 4_000;
  await siem.connect(admin);
  for (const [n, { url }] of gateway.product.replicas.entries())
    await gateway.tenant.author.api("POST", `/commands/missing_${n}`, {}, { base: url });
  await inTenant((tx) => storeRecords(tx, [oldCall(500)]));
  await expect.poll(() => admin.get("/siem"), SOON).toMatchObject({ state: "failing", lastDeliveredAt: null });
  const { backlog, lastError } = await admin.get("/siem");
  expect([backlog.calls > 0, backlog.entries > 0, lastError]).toEqual([true, true, expect.stringContaining("failed")]);
  expect(await inTenant((tx) => sweepAccessLog(tx, 400))).toBe(0);

  siem.isDown = false;
  const late = new pg.Client(gateway.product.database.runtimeUrl);
  await late.connect();
  await late.query(`begin; set local countersign.tenant = '${gateway.tenant.id}'`);
  await storeRecords({ run: (statement) => late.query(statement.compile()) }, [oldCall(1)]);
  await expect.poll(commands, SOON).toEqual(expect.arrayContaining(["missing_0", "missing_1", "days 500"]));
  await late.query("commit").finally(() => late.end());
  await expect.poll(commands, SOON).toContain("days 1");

  expect(siem.entries()).toEqual((await admin.get("/ledger?limit=200")).items);
  expect(siem.calls()).toContainEqual((await admin.get("/calls?command=missing_0")).items[0]);
  expect(await admin.get("/siem")).toMatchObject({ state: "working", backlog: { entries: 0 } });
  expect(await inTenant((tx) => sweepAccessLog(tx, 400))).toBe(1);
});

it("needs a reviewer under dual control to be pointed elsewhere, removed or added, and shows no secret", async () => {
  const { reviewer } = gateway.tenant;
  await admin.api("PUT", "/dual-control", { enabled: true });
  expect((await admin.api("PUT", "/siem", { format: "lines" })).body).toMatchObject({ headerName: "Authorization" });
  const shown = [await admin.get("/siem")];
  async function approved(method, body?) {
    const asked = (await admin.api(method, "/siem", body)).body;
    expect(asked?.code).toBe("approval_required");
    await reviewer.decide(asked.approvalId, "approve");
    const done = await admin.api(method, "/siem", body);
    expect(done.status).toBeLessThan(300);
    shown.push(await reviewer.get(`/approvals/${asked.approvalId}`));
    return done.body;
  }
  await approved("PUT", { header: { name: "Authorization", value: "another-stand-in" } });
  const elsewhere = await startSiem();
  expect(await approved("PUT", { url: elsewhere.settings.url })).toMatchObject({ headerName: null });
  await approved("DELETE");
  elsewhere.stop();
  siem.secret = (await approved("PUT", { ...siem.settings, format: "lines" })).secret;
  await expect.poll(() => siem.entries().map(({ type }) => type), SOON).toContain("siem.removed");
  const stored = await gateway.sql("select to_jsonb(d) from tenant.siem_destinations d where tenant_id = $1");
  expect(JSON.stringify([shown, stored, siem.events])).not.toMatch(/stand-in|c0ffee|whsec_/);
});
