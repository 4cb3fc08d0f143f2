import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, it } from "vitest";
import { receiptKeys } from "../../support/compliance/bundle.ts";
import { postForm, signIn } from "../../support/members/oauth.ts";
import { Person } from "../../support/members/person.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { BANK } from "../../support/product/gateway.ts";
import { everyRow, operator, ownerEnv, refused } from "../../support/product/operator.ts";
import { Product } from "../../support/product/product.ts";
import { createDatabase, query } from "../../support/services/database.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";

const FIXTURE = "test/fixtures/0.1.0";
const facts = JSON.parse(readFileSync(`${FIXTURE}/facts.json`, "utf8"));
const FIRST_KEY = `${Buffer.from('{"alg":"dir","enc":"A256GCM"}').toString("base64url")}..`;
const product = new Product();
let [owner, service, admin, author, reviewer] = [];

const storage = (step: string) => operator(["keys", "storage", step], owner);
const refusedDrop = () => refused(["keys", "storage", "drop"], owner);
const command = async (name, input) => (await author.api("POST", `/commands/${name}`, input)).body;
/** Lets time pass for the storage keys, and for what is dated against them. */
const later = (interval: string) =>
  product.sql(`
    update directory.keys set signs_from = signs_from - interval '${interval}' where purpose = 'storage';
    update tenant.kept_answers set started_at = started_at - interval '${interval}'`);

beforeAll(async () => {
  const database = await createDatabase({ migrated: false });
  await operator(["restore", `${FIXTURE}/database.sql.gz`, "--nothing-lost"], await ownerEnv(database));
  owner = { MIGRATION_DATABASE_URL: database.ownerUrl, SECRET_KEY: facts.secretKey };
  service = await startHttpService();
  // The demo's stand-ins are gone, and nothing may call on whatever has their ports now.
  await query(
    database.superuserUrl,
    "update tenant.providers set record = record || jsonb_build_object('url', $1::text)",
    [service.url],
  );
  await product.start({ database, replicas: 2, env: { SECRET_KEY: facts.secretKey, OUTBOUND_ALLOW: "127.0.0.1" } });
  [admin, author, reviewer] = ["admin", "author", "reviewer"].map(
    (name) => new Person(product.origin, "acme", facts.users.acme[name].email, facts.users.acme[name].password),
  );
});
afterAll(async () => {
  await product.stop();
  service.stop();
});

async function hookedMotion(name: string) {
  const steps = [{ id: "issue", run: "create_issue", with: { title: name } }];
  const which = await motionsOf({ tenant: { author } }).commit({ name, trigger: { webhook: {} }, steps });
  await reviewer.decide((await command("enable_motion", which)).approvalId, "approve");
  expect((await command("enable_motion", which)).state).toBe("on");
  const { url, secret } = (await author.get(`/motions/${name}`)).webhook;
  return async (base: string) => {
    const [id, at] = [randomUUID(), new Date()];
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(at.getTime() / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, at, "{}"),
    };
    return (await fetch(base + new URL(url).pathname, { method: "POST", headers, body: "{}" })).status;
  };
}

it("moves what 0.1.0 and this version stored to a new key under traffic, and drops the old one only when nothing needs it", async () => {
  const hooks = [await hookedMotion("before")];
  // What 0.1.0 derives for this name and author from the fixture's key.
  expect((await author.get("/motions/before")).webhook.secret).toBe(
    "whsec_Vc57SL+R+m9HJgo/gVY45MhUgJPE28TYTGe1T3if8ok=",
  );
  const channel = (await admin.api("POST", "/notifications/channels", { kind: "webhook", url: `${service.url}/hook` }))
    .body;
  const client = (await admin.api("POST", "/clients", { kind: "service", name: "Job", roles: ["author"] })).body;
  const params = { client_id: "countersign-cli", resource: `${product.origin}/api`, tenant: "acme", scope: "api" };
  const [idle, busy] = [await signIn(product.origin, admin, params), await signIn(product.origin, author, params)];
  const refresh = (base, { refresh_token }) =>
    postForm(`${base}/token`, { grant_type: "refresh_token", client_id: params.client_id, refresh_token });
  async function saveSecrets() {
    const credential = { type: "header", name: "X-Api-Key", value: "the-same-key" };
    const model = { provider: "compatible", model: "m", baseUrl: service.url, apiKey: "the-same-key" };
    expect(
      (await admin.api("PUT", "/providers/own", { kind: "openapi", spec: BANK, baseUrl: service.url, credential }))
        .status,
    ).toBe(200);
    expect((await admin.api("PUT", "/model", model)).status).toBe(200);
    return product.sql(
      "select record ->> 'secret' as id from tenant.providers where name = 'own' union all select key_id from tenant.models",
    );
  }
  const ids = await saveSecrets();
  const once = async () =>
    (await author.api("POST", "/commands/create_issue", { title: "Once" }, { headers: { "idempotency-key": "once" } }))
      .body;
  const answer = await once();

  let isOver = false;
  const statuses = new Set();
  const traffic = (async () => {
    for (let tokens = busy, round = 0; !isOver; round++, await delay(200)) {
      const { status, body } = await refresh(product.replicas[round % 2].url, tokens);
      statuses.add(status);
      tokens = body;
    }
  })();
  expect(await storage("rotate")).toMatchObject({ generation: 2 });
  expect(await refusedDrop()).toMatch(
    /in tenant.provider_texts.text.*1 in motions' webhook secrets|1 in motions' webhook secrets.*in tenant.provider_texts.text/s,
  );
  expect(await storage("reencrypt")).toMatchObject({ newest: 2, earlier: [1] });
  isOver = true;
  await traffic;
  expect([...statuses]).toEqual([200]);
  expect((await storage("reencrypt")).needed).toEqual({});
  expect(await once()).toEqual(answer);
  hooks.push(await hookedMotion("after"));

  await later("2 hours");
  expect(await refusedDrop()).toContain("Idempotency-Key");
  await later("1 day");
  const [{ sealed }] = await product.sql("select sealed from tenant.channels where id = $1", [channel.id]);
  const store = (value) => product.sql("update tenant.channels set sealed = $2 where id = $1", [channel.id, value]);
  await store(`${FIRST_KEY}damaged`);
  expect((await storage("reencrypt")).needed).toEqual({ "tenant.channels.sealed": 1 });
  expect(await refusedDrop()).toContain("1 in tenant.channels.sealed");
  await store(sealed);
  expect(await storage("drop")).toEqual({ dropped: [1] });
  const rows = Object.entries(await everyRow(product.database.superuserUrl));
  // Those two are sealed under other keys.
  expect(rows.flatMap(([name, all]) => (all.join().includes(FIRST_KEY) ? name : [])).sort()).toEqual([
    "directory.keys",
    "tenant.kept_answers",
  ]);

  const { url: base } = await product.addReplica();
  for (const send of hooks) expect([await send(base), await send(product.origin)]).toEqual([202, 202]);
  expect((await refresh(base, idle)).status).toBe(200);
  const credentials = { grant_type: "client_credentials", client_id: client.id, client_secret: client.secret };
  expect((await postForm(`${base}/token`, credentials)).status).toBe(200);
  expect((await admin.api("POST", `/notifications/channels/${channel.id}/test`, undefined, { base })).body.ok).toBe(
    true,
  );
  expect((await author.api("POST", `/commands/${facts.provider.name}_echo`, {}, { base })).status).toBe(200);
  expect(service.requestsTo("/echo")[0].headers["x-api-key"]).toBe(facts.provider.key);
  expect(await receiptKeys(base)).toEqual(JSON.parse(readFileSync(`${FIXTURE}/jwks.json`, "utf8")));
  expect(await saveSecrets()).toEqual(ids);
  expect(await storage("rotate")).toMatchObject({ generation: 3 });
}, 240_000);
