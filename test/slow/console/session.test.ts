import type { Page } from "playwright-core";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import {
  accessibilityFaults,
  addAuthenticator,
  button,
  link,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { authorization, register } from "../../support/members/oauth.ts";
import { callApi } from "../../support/members/person.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const PASSWORD = "a long enough password";
let acme;
let home: string;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  home = `${product.origin}/t/${acme.slug}`;
});

const stored = (page: Page) => page.evaluate(() => ({ ...sessionStorage }));
const tokenOf = async (page: Page) => JSON.parse((await stored(page))["countersign.seat"]).token.value;
const statusOf = async (token: string) => (await callApi(product.origin, token, "GET", "/me")).status;
const invite = async (email: string) =>
  (await acme.admin.api("POST", "/invitations", { email, roles: ["author"] })).body.url;

async function openAs(member, url = home, device?): Promise<Page> {
  const page = await open(url, device);
  await signInAs(page, member);
  return page;
}

/** Another tab of the same browser, which its session signs in. */
async function tabBeside(page: Page, url = home): Promise<Page> {
  const tab = await page.context().newPage();
  onTestFinished(() => tab.close());
  await tab.goto(url, { waitUntil: "commit" });
  await button(tab, "Sign out").waitFor();
  return tab;
}

describe("signing out", () => {
  it("ends every tab at once, with its token and what it stored, and no other browser's", async () => {
    const elsewhere = await tokenOf(await openAs(acme.admin));
    const page = await openAs(acme.admin);
    const other = await tabBeside(page, `${home}/settings`);
    const away = await tabBeside(page);
    const tokens = await Promise.all([page, other, away].map(tokenOf));
    await away.goto(`${product.origin}/forgot-password`);
    await button(other, "Invite someone").click();
    await other.getByLabel("Email").fill("half-typed@example.com");

    await button(page, "Sign out").click();
    await sees(other, "You are signed out");
    expect(await Promise.all([...tokens, elsewhere].map(statusOf))).toEqual([401, 401, 401, 200]);
    await away.goBack({ waitUntil: "commit" });
    for (const tab of [page, other, away]) {
      await sees(tab, "You are signed out");
      expect(await stored(tab)).toEqual({});
    }
    await other.reload({ waitUntil: "commit" });
    await signInAs(other, acme.admin);
    expect(JSON.stringify(await stored(other))).not.toContain("half-typed");
  });

  it("ends a tab at localhost too, and one of an account that used the browser before", async () => {
    const page = await openAs(acme.reviewer);
    const local = await tabBeside(page, home.replace("127.0.0.1", "localhost"));
    const token = await tokenOf(local);
    await page.goto(`${home}/account#sign-in=${acme.admin.email}`, { waitUntil: "commit" });
    await signInAs(page, acme.admin);
    await button(page, "Sign out").click();
    await sees(page, "You are signed out");
    expect(await statusOf(token)).toBe(401);
    await local.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await sees(local, "You are signed out");
    expect(await stored(local)).toEqual({});
  });
});

describe("the server's own pages", () => {
  /** The second click comes while the first one's answer is on its way. */
  async function doubleClick(page: Page, name: string) {
    const devtools = await page.context().newCDPSession(page);
    const slow = (latency: number) =>
      devtools.send("Network.emulateNetworkConditions", {
        offline: false,
        latency,
        downloadThroughput: -1,
        uploadThroughput: -1,
      });
    await devtools.send("Network.enable");
    await slow(1000);
    let posts = 0;
    const second = page.waitForRequest((request) => request.method() === "POST" && ++posts === 2);
    await button(page, name).evaluate((element: HTMLElement) => {
      element.click();
      setTimeout(() => element.click(), 200);
    });
    await second;
    await slow(0);
  }

  it("take a double click on an invitation as one, and then open the console as the new member", async () => {
    const page = await openAs(acme.admin);
    await page.goto(await invite("new@example.com"));
    await page.getByLabel("Full name").fill("New Member");
    await page.getByLabel("Password").fill(PASSWORD);
    await doubleClick(page, "Create my account");
    await sees(page, "Your account is ready");

    await link(page, "Open the console").click();
    expect(await page.getByLabel("Email").inputValue()).toBe("new@example.com");
    await signInAs(page, { email: "new@example.com", password: PASSWORD });
    await sees(page, "New Member");
    await page.goBack({ waitUntil: "commit" });
    await sees(page, /signed in to .* as new@example\.com/);
    await link(page, "Open the console").click();
    await sees(page, "New Member");
  });

  it("take a double click on Allow as one", async () => {
    const redirect_uri = `${product.origin}/callback`;
    const { client_id } = await register(product.origin, { redirect_uris: [redirect_uri] });
    const { url, exchange } = authorization(product.origin, { client_id, redirect_uri, resource: acme.admin.mcpUrl() });
    const page = await openAs(acme.reviewer);
    await page.goto(url);
    await doubleClick(page, "Allow");
    await page.waitForURL(/\/callback\?/);
    expect((await exchange(new URL(page.url()))).status).toBe(200);
    expect((await acme.reviewer.get("/grants")).items.filter((grant) => grant.clientId === client_id)).toHaveLength(1);
  });

  it("put an error at its field, in that field's words", async () => {
    const page = await open(await invite("careless@example.com"), PHONE);
    await page.getByLabel("Full name").fill("   ");
    await page.getByLabel("Password").fill(PASSWORD);
    await button(page, "Create my account").click();
    await sees(page, "Full name: must not be empty.");
    expect(await page.getByLabel("Full name").getAttribute("aria-invalid")).toBe("true");
    expect(await accessibilityFaults(page)).toEqual([]);
  });
});

it("lets a member add a second passkey with the first, and remove the first", async () => {
  const page = await openAs(acme.reviewer, `${home.replace("127.0.0.1", "localhost")}/account`, PHONE);
  const names = async () => (await acme.reviewer.get("/me/passkeys")).items.map(({ name }) => name);
  const create = async (name: string) => {
    await page.getByLabel("Name of the new passkey").fill(name);
    await button(page, "Create a passkey").click();
  };
  const phone = await addAuthenticator(page);
  await button(page, "Sign in again to add one").click();
  await signInAs(page, acme.reviewer);
  await create("Phone");
  await sees(page, "Your passkey is ready");
  await create("Phone again");
  await sees(page, "That device has one of your passkeys already");

  await phone.touched(false);
  const key = await addAuthenticator(page, "usb");
  await create("Key");
  await sees(page, "is not added yet");
  expect(await names()).toEqual(["Phone"]);
  await Promise.all([phone.touched(true), key.touched(false)]);
  await button(page, "Confirm with an earlier passkey").click();
  await button(page, "Remove: Key").waitFor();
  expect([await accessibilityFaults(page), await overflowsSideways(page)]).toEqual([[], false]);

  await Promise.all([phone.touched(false), key.touched(true)]);
  await button(page, "Remove: Phone").click();
  await button(page, "Remove the passkey").click();
  await button(page, "Remove: Key").waitFor({ state: "detached" });
  expect(await names()).toEqual(["Key"]);
});

// Last, because the clock is the whole browser's.
it("shows a change of roles in an open console, with no reload", async () => {
  const member = await acme.add("promoted", ["author"]);
  const page = await open(`${home}/settings`);
  await page.clock.install();
  await signInAs(page, member);
  await sees(page, "This page is for admins");
  for (const [roles, state] of [
    [["admin"], "visible"],
    [["author"], "detached"],
  ] as const) {
    await acme.admin.api("PUT", `/members/${await member.id()}/roles`, { roles });
    await page.clock.fastForward(15_000);
    await link(page, "Settings").waitFor({ state });
    await button(page, "Invite someone").waitFor({ state });
  }
});
