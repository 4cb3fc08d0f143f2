import { beforeAll, expect, it } from "vitest";
import {
  accessibilityFaults,
  button,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { postForm } from "../../support/members/oauth.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
let acme;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
});

async function openClients() {
  const page = await open(`${product.origin}/t/${acme.slug}/settings/clients`, PHONE);
  await signInAs(page, acme.admin);
  return page;
}

async function confirm(page, name: string) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function addService(page, name: string) {
  await button(page, "Add a service account").click();
  await page.getByLabel("Name").fill(name);
  await page.getByRole("checkbox", { name: /^Author/ }).check();
  await button(page, "Add").click();
}

/** Gives the secret that the page shows, once it has bought a token. */
async function expectWorkingSecret(page) {
  await sees(page, "The client secret");
  const [client_id, client_secret] = await page.locator(".copyable pre").allTextContents();
  const form = { grant_type: "client_credentials", client_id, client_secret, resource: `${product.origin}/api` };
  expect(await postForm(`${product.origin}/token`, form)).toMatchObject({ status: 200 });
  return client_secret;
}

it("registers and removes clients, and limits hosts", async () => {
  const page = await openClients();
  await addService(page, "Nightly export");
  const secret = await expectWorkingSecret(page);
  expect(await accessibilityFaults(page)).toEqual([]);
  await confirm(page, "Done");
  expect(await page.content()).not.toContain(secret);

  await button(page, "Add an app").click();
  await page.getByLabel("Name").fill("Intranet");
  await page.getByLabel("Redirect addresses").fill("https://intranet.example/callback\n");
  await page.getByRole("checkbox", { name: "Trust it" }).check();
  await button(page, "Add").click();
  await confirm(page, "Done");
  await sees(page, "Trusted app, with no secret");

  await button(page, "Limit hosts").click();
  await page.getByLabel("Allowed hosts").fill("cursor://\n loopback ");
  await confirm(page, "Save");
  expect((await acme.admin.get("/client-policy")).allowed).toEqual(["cursor://", "loopback"]);
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await overflowsSideways(page)).toBe(false);
  await button(page, "Allow any host").click();
  await confirm(page, "Allow");
  await sees(page, "Any host may connect");

  await button(page, "Remove: Nightly export").click();
  await confirm(page, "Remove");
  expect((await acme.admin.get("/clients")).items).toMatchObject([{ name: "Intranet", trusted: true }]);
});

it("shows the secret on the request's page under dual control", async () => {
  expect((await acme.admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
  const page = await openClients();
  await addService(page, "Second export");
  await sees(page, "This needs a second person's approval");
  const [{ id }] = (await acme.admin.get("/approvals?state=pending")).items;
  expect((await acme.reviewer.decide(id, "approve")).status).toBe(200);
  await page.getByRole("link", { name: "Open the request" }).click();
  await button(page, "Run it now").click();
  await expectWorkingSecret(page);
});
