import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { unzipSync } from "fflate";
import { decodeJwt } from "jose";
import { afterAll, beforeAll, expect, it } from "vitest";
import { TREE_PAGE_ENTRIES } from "#core";
import { checkTimestamp, leadsOn, timestampQuery } from "#proof";
import { approved, file, filingsOf } from "../support/compliance/filing.ts";
import { lengthenLedger } from "../support/compliance/long-ledger.ts";
import { useOwnProduct } from "../support/product/product.ts";
import { openAuthorities } from "../support/upstreams/timestamp-authority.ts";

const { certify, reply, accepts, pem, close } = openAuthorities();
const asked = [];
const server = createServer(async (request, response) => {
  asked.push({ headers: request.headers, query: await buffer(request), response, at: Date.now() });
}).listen(0, "127.0.0.1");
await once(server, "listening");
const TIMESTAMP_URL = `http://acme:p%40ss@127.0.0.1:${server.address().port}/tsr`;
const product = useOwnProduct({ replicas: 1, env: { TIMESTAMP_URL, OUTBOUND_ALLOW: "" } });

beforeAll(async () => {
  await certify("root", "ca");
  await certify("authority", "stamps", { by: "root", key: "rsa" });
});
afterAll(() => {
  server.close().closeAllConnections();
  close();
});

async function nextQuery() {
  await expect.poll(() => asked.length, { timeout: 15_000 }).toBeGreaterThan(0);
  return asked.shift();
}

it("stamps a receipt once the authority answers as it should, and holds nothing up until then", async () => {
  const { id, admin, reviewer } = await product.tenant({ cast: { reviewer: ["reviewer"] } });
  await product.sql(`update directory.tenants set limits = '{"jobs": 1}' where id = $1`, [id]);
  const host = await admin.host();
  const draft = await approved(host, reviewer);
  await file(host, draft);
  const [filing] = await filingsOf(admin, draft.period);
  const bundle = async (path: string) => unzipSync((await admin.api("GET", path)).bytes);

  const hanging = await nextQuery();
  expect(hanging.headers).toMatchObject({
    "content-type": "application/timestamp-query",
    authorization: `Basic ${btoa("acme:p@ss")}`,
  });
  await admin.api("POST", "/ledger/checks/full");
  await expect.poll(async () => (await admin.get("/ledger/checks")).result?.full).toBeDefined();
  expect(Object.keys(await bundle(`/approvals/${draft.approvalId}/bundle`))).not.toContain("timestamp/response.tsr");
  expect(hanging.response.closed).toBe(false);
  hanging.response.writeHead(503).end();

  const second = await nextQuery();
  second.response.end(await reply("authority", (await timestampQuery(Buffer.from("another file"))).body));
  const refusedAt = Date.now();
  const third = await nextQuery();
  expect(third.at - refusedAt).toBeGreaterThan(1_900);
  expect((await admin.get("/ledger/checks")).stamped).toBeUndefined();
  third.response.end(await reply("authority", third.query));
  await expect.poll(async () => (await admin.get("/ledger/checks")).stamped).toBeDefined();
  const { stamped, entries } = await admin.get("/ledger/checks");
  expect(stamped.seq).toBe(entries);

  await admin.api("PUT", "/kits/motions", { enabled: true });
  const [full, small] = [
    await bundle(`/filings/${filing.id}/bundle`),
    await bundle(`/approvals/${draft.approvalId}/bundle`),
  ];
  for (const files of [full, small]) {
    const [response, checkpoint] = [files["timestamp/response.tsr"], files["timestamp/checkpoint.jws"]];
    expect(await accepts(response, checkpoint, "root")).toBe(true);
    const stamp = { at: stamped.at, authority: "CN=authority" };
    expect(await checkTimestamp(response, checkpoint, [pem("root")])).toEqual({ stamp });
  }
  const text = (path: string) => Buffer.from(small[path]).toString();
  const proof = JSON.parse(text("proofs.json")).consistency.find(({ from }) => from === stamped.seq);
  expect(leadsOn(decodeJwt(text("timestamp/checkpoint.jws")), decodeJwt(text("checkpoint.jws")), proof)).toBe(true);
  expect(asked).toEqual([]);

  // Entries that queued no job, as those of 0.1.0, join the tree and get a stamp within the hour.
  const { seq } = await lengthenLedger(product, id, TREE_PAGE_ENTRIES);
  await product.sql("update tenant.ledger_timestamps set stored_at = '2000-01-01'");
  await product.sql("select graphile_worker.add_job('hourly')");
  await expect.poll(() => product.sql("select from tenant.ledger_nodes where level = 10")).toHaveLength(1);
  const hourly = await nextQuery();
  hourly.response.end(await reply("authority", hourly.query));
  await expect.poll(async () => (await admin.get("/ledger/checks")).stamped.seq).toBe(seq);
});
