import { beforeAll, expect, it, onTestFinished } from "vitest";
import { Browser } from "../support/members/browser.ts";
import { authorization, postForm, register } from "../support/members/oauth.ts";
import { callApi } from "../support/members/person.ts";
import { useProduct } from "../support/product/product.ts";
import { activate, startProvider, throughProvider } from "../support/upstreams/identity-provider.ts";

const product = useProduct();
const PASSWORD = "a long enough password";
let acme;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { author: ["author"] } });
});

const credentials = () => ({ email: acme.author.email, password: acme.author.password });
const entries = async (type: string) => (await acme.admin.get(`/ledger?type=${type}`)).items;
const grantsOf = async (clientId: string) =>
  (await acme.admin.get("/grants")).items.filter((grant) => grant.clientId === clientId);

async function newHost() {
  const { client_id } = await register(product.origin);
  return { client_id, ...authorization(product.origin, { client_id, resource: acme.author.mcpUrl() }) };
}

it("makes one account of two presses at once on two replicas, and tells only that browser that it is ready", async () => {
  const { url } = (await acme.admin.api("POST", "/invitations", { email: "twice@example.com", roles: ["author"] }))
    .body;
  const browser = new Browser();
  const form = { name: "Twice", password: PASSWORD };
  await browser.open(url);
  const pages = await Promise.all(
    product.replicas.map((replica) => browser.open(replica.url + new URL(url).pathname, form)),
  );
  for (const { html } of pages) expect(html).toContain("Your account is ready");
  expect((await new Browser().open(url, form)).status).toBe(404);
  expect((await browser.open(url, { ...form, password: "another long password" })).status).toBe(404);
  const stored = await product.sql("select * from directory.oauth_artefacts where kind = 'PageAnswer'");
  expect(JSON.stringify(stored)).not.toMatch(/twice@example|long enough/);
});

it("sets a password once", async () => {
  const member = await acme.add("forgetful", ["author"]);
  const { url } = (await acme.admin.api("POST", `/members/${await member.id()}/reset`)).body;
  const browser = new Browser();
  await browser.open(url);
  expect((await browser.doubleClick(url, { password: PASSWORD })).html).toContain("Your password is set");
  expect(await entries("member.password_set")).toHaveLength(1);
});

it.each([0, 1, 2])("makes one grant of Sign in and Allow, each cut off after %i redirects", async (redirects) => {
  const { client_id, url, exchange } = await newHost();
  const browser = new Browser();
  const consent = await browser.doubleClick((await browser.open(url)).url, credentials(), redirects);
  expect(consent.html).toContain("Allow");
  const callback = await browser.doubleClick(consent.url, { action: "continue" }, redirects);
  expect((await exchange(callback.url)).status).toBe(200);
  expect(await grantsOf(client_id)).toHaveLength(1);
});

it("does not give a host its code again once it is used, which would end the grant", async () => {
  const { url, exchange } = await newHost();
  const browser = new Browser();
  const consent = await browser.open((await browser.open(url)).url, credentials());
  await exchange((await browser.open(consent.url, { action: "continue" })).url);
  expect((await browser.open(consent.url, { action: "continue" })).html).toContain("You are signed in");
});

it("takes Deny twice as once, and leaves no grant when Deny follows Allow at once", async () => {
  const { client_id, url } = await newHost();
  const browser = new Browser();
  const first = await browser.open((await browser.open(url)).url, credentials());
  expect((await browser.doubleClick(first.url, { action: "deny" }, 1)).url.search).toContain("access_denied");
  const second = await browser.open(url);
  await browser.abandon(second.url, { action: "continue" });
  expect((await browser.open(second.url, { action: "deny" })).url.search).toContain("access_denied");
  expect(await grantsOf(client_id)).toEqual([]);
});

it.each([0, 1])("connects a device once, with each press cut off after %i redirects", async (redirects) => {
  const client_id = "countersign-cli";
  const asked = { client_id, scope: "api", resource: `${product.origin}/api`, tenant: acme.slug };
  const { device_code, user_code } = (await postForm(`${product.origin}/device-authorization`, asked)).body;
  const before = (await grantsOf(client_id)).length;
  const browser = new Browser();
  let page = await browser.open(`${product.origin}/device`);
  const xsrf = /name="xsrf" value="([^"]+)"/.exec(page.html)[1];
  for (const form of [{ xsrf, confirm: "yes", user_code }, credentials(), { action: "continue" }]) {
    page = await browser.doubleClick(page.url, form, redirects);
  }
  expect(page.html).toContain("The device is connected");
  const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
  const { body } = await postForm(`${product.origin}/token`, { grant_type, client_id, device_code });
  expect((await callApi(product.origin, body.access_token, "GET", "/me")).status).toBe(200);
  expect(await grantsOf(client_id)).toHaveLength(before + 1);
});

it("goes to the identity provider and links an account, with each button pressed twice", async () => {
  const { slug, admin, author } = await product.tenant({ documents: false, cast: { author: ["author"] } });
  const idp = await startProvider("generic", product.origin);
  onTestFinished(idp.stop);
  await activate(admin, idp.settings(), idp.add("boss", ["admins"]));
  const { url, exchange } = authorization(product.origin, { client_id: "countersign-cli", tenant: slug, scope: "api" });
  const browser = new Browser();
  const offer = await browser.open(url);
  const away = await browser.doubleClick(offer.url, { action: "provider" });
  await throughProvider(browser, away.url, idp.add("same", ["authors"], { email: author.email }));
  const callback = await browser.doubleClick(`${offer.url}/link`, { password: author.password }, 2);
  const { access_token } = (await exchange(callback.url)).body;
  expect((await callApi(product.origin, access_token, "GET", "/me")).body).toMatchObject({
    email: author.email,
    signIn: "identity_provider",
  });
});
