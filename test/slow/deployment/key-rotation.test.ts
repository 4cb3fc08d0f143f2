import { randomBytes } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { compactVerify, createLocalJWKSet, decodeProtectedHeader } from "jose";
import { beforeAll, expect, it } from "vitest";
import { download, receiptKeys } from "../../support/compliance/bundle.ts";
import { approved, file } from "../../support/compliance/filing.ts";
import { Browser } from "../../support/members/browser.ts";
import { connectWithToken, listen } from "../../support/members/hosts.ts";
import { authorization, postForm, signIn } from "../../support/members/oauth.ts";
import { callApi, Person } from "../../support/members/person.ts";
import { operator, refused } from "../../support/product/operator.ts";
import { useOwnProduct } from "../../support/product/product.ts";

const product = useOwnProduct({ replicas: 2 });
let acme;
let params;
let live: string[];

beforeAll(async () => {
  acme = await product.tenant({ cast: { reviewer: ["reviewer"] } });
  params = { client_id: "countersign-cli", resource: `${product.origin}/api`, tenant: acme.slug, scope: "api" };
  live = product.replicas.map(({ url }) => url);
});

const kidOf = (token: string) => decodeProtectedHeader(token).kid;
const statusesOf = (token: string) =>
  Promise.all(live.map(async (base) => (await callApi(base, token, "GET", "/me")).status));
const publishedKids = () =>
  Promise.all(live.map(async (base) => (await (await fetch(`${base}/jwks`)).json()).keys.map(({ kid }) => kid)));
const refresh = (base: string, { refresh_token }) =>
  postForm(`${base}/token`, { grant_type: "refresh_token", client_id: params.client_id, refresh_token });

/** Moves the keys' schedule as the passing of so much time would. */
const later = (interval: string) =>
  product.sql(
    "update directory.keys set signs_from = signs_from - $1::interval, retires_earlier_at = retires_earlier_at - $1::interval",
    [interval],
  );

/** Meanwhile each replica in turn issues a token, and all are called with it and with the first. Gives the keys that signed. */
async function underTraffic(work: () => Promise<void>) {
  const first = await signIn(product.origin, acme.admin, params);
  const [failures, kids] = [[], new Set()];
  let roundsLeft = Number.POSITIVE_INFINITY;
  const traffic = (async () => {
    for (let tokens = first, round = 0; roundsLeft-- > 0 && failures.length === 0; round++) {
      const { status, body } = await refresh(live[round % live.length], tokens);
      if (status !== 200) return failures.push(body);
      tokens = body;
      kids.add(kidOf(tokens.access_token));
      for (const { access_token } of [tokens, first])
        failures.push(...(await statusesOf(access_token)).filter((answer) => answer !== 200));
      await delay(150);
    }
  })();
  await work().finally(() => {
    roundsLeft = live.length;
  });
  await traffic;
  expect(failures).toEqual([]);
  return [...kids];
}

/** Stops at the password form. Gives the function that sends it to the second replica, and goes on from there. */
async function beginSignIn() {
  const [browser, { url, exchange }] = [new Browser(), authorization(product.origin, params)];
  const form = await browser.open(url);
  return async () => {
    const { email, password } = acme.admin;
    const next = await browser.open(live[1] + form.url.pathname, { email, password });
    if (!next.left) throw new Error(next.html);
    return (await exchange(await browser.authorize(next.url, acme.admin), {}, live[1])).body;
  };
}

it("publishes a key before it signs, fails no call and no sign-in, and retires the old key later", async () => {
  const browser = new Browser();
  const old = await signIn(product.origin, acme.admin, params, browser);
  const finishSignIn = await beginSignIn();
  let added: string;
  const kids = await underTraffic(async () => {
    added = (await operator(["keys", "rotate"], product.env)).tokens.kid;
    expect(await publishedKids()).toEqual(live.map(() => [kidOf(old.access_token), added]));
    for (const base of live) expect(kidOf((await refresh(base, old)).body.access_token)).toBe(kidOf(old.access_token));
    await later("15 minutes");
    expect(kidOf((await finishSignIn()).access_token)).toBe(added);
  });
  expect(kids).toEqual([kidOf(old.access_token), added]);

  await later("59 minutes");
  expect(await publishedKids()).toEqual(live.map(() => [added, kidOf(old.access_token)]));
  await later("7 minutes");
  await expect.poll(() => statusesOf(old.access_token)).toEqual([401, 401]);
  expect(await publishedKids()).toEqual([[added], [added]]);
  // A session outlasts a token, and so does the key of its cookie.
  browser.forms = [];
  await signIn(product.origin, acme.admin, params, browser);
  expect(browser.forms).toEqual(["consent"]);
});

it("after a leak refuses every earlier token and cookie, ends streams, and lets hosts refresh", async () => {
  const browser = new Browser();
  const old = await signIn(product.origin, acme.admin, params, browser);
  expect(await statusesOf(old.access_token)).toEqual([200, 200]);
  const { access_token } = await signIn(product.origin, acme.admin, {
    ...params,
    resource: acme.admin.mcpUrl(),
    scope: "mcp",
  });
  const host = await connectWithToken(acme.admin.mcpUrl(live[1]), access_token);
  const stream = await host.listen({ toolsListChanged: true });

  const { tokens } = await operator(["keys", "rotate", "--leaked"], product.env);
  const fresh = (await refresh(live[0], old)).body.access_token;
  expect([kidOf(fresh), await statusesOf(fresh)]).toEqual([tokens.kid, [200, 200]]);
  expect(await statusesOf(old.access_token)).toEqual([401, 401]);
  await stream.closed;
  await host.close();
  const renewed = (await signIn(product.origin, acme.admin, { ...params, resource: acme.admin.mcpUrl() })).access_token;
  const later = await connectWithToken(acme.admin.mcpUrl(live[1]), renewed);
  const heard = await listen(later, { toolsListChanged: true });
  await callApi(product.origin, fresh, "PUT", "/kits/notes", { enabled: true });
  await expect.poll(() => heard.lists).toEqual(["tools"]);
  await later.close();
  browser.forms = [];
  await signIn(product.origin, acme.admin, params, browser);
  expect(browser.forms).toEqual(["password", "consent"]);
});

it("changes SECRET_KEY one replica at a time, and what was signed or sealed before still holds", async () => {
  const [admin, reviewer] = [acme.admin, acme.reviewer].map(
    ({ origin, tenant, email, password }) => new Person(origin, tenant, email, password),
  );
  const host = await admin.host();
  const filed = (await file(host, await approved(host, reviewer))).structuredContent;
  await host.close();
  const client = (await admin.api("POST", "/clients", { kind: "service", name: "Job", roles: ["author"] })).body;
  const finishSignIn = await beginSignIn();
  const next = { ...product.env, SECRET_KEY: randomBytes(32).toString("hex") };
  const both = { ...next, SECRET_KEY_PREVIOUS: product.env.SECRET_KEY };
  const asOwner = { MIGRATION_DATABASE_URL: product.database.ownerUrl };
  const checkpointKids = () =>
    Promise.all(
      live.map(async (base) =>
        kidOf((await admin.api("GET", "/ledger/checkpoint", undefined, { base })).body.checkpoint),
      ),
    );

  await underTraffic(async () => {
    const [joined, { kid }, lacking] = await Promise.all([
      product.addReplica(both),
      operator(["keys", "rotate-receipts"], both),
      refused(["keys", "reseal"], { ...next, ...asOwner }),
    ]);
    expect(lacking).toContain("SECRET_KEY_PREVIOUS");
    live = [live[0], joined.url];
    expect(await checkpointKids()).toEqual([kid, kid]);

    const { length } = await product.sql("select from directory.keys");
    expect(await operator(["keys", "reseal"], { ...both, ...asOwner })).toEqual({ resealed: length });
    const [last, stale] = await Promise.all([product.addReplica(next), refused(["serve"], product.env)]);
    expect(stale).toContain("SECRET_KEY is not the key");
    live = [live[0], last.url, joined.url];
    expect(await checkpointKids()).toEqual([kid, kid, kid]);
    expect(await statusesOf((await finishSignIn()).access_token)).toEqual([200, 200, 200]);
  });

  const credentials = { grant_type: "client_credentials", client_id: client.id, client_secret: client.secret };
  expect((await postForm(`${live[1]}/token`, credentials)).status).toBe(200);
  const receipt = (await download(admin, filed.filing_id)).files["receipt.jws"].toString();
  const { keys } = await receiptKeys(live[1]);
  expect((await compactVerify(receipt, createLocalJWKSet({ keys }))).protectedHeader.kid).toBe(keys[1].kid);
});
