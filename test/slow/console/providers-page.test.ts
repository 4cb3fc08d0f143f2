import { beforeAll, expect, it, onTestFinished } from "vitest";
import {
  accessibilityFaults,
  button,
  DESKTOP,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";
import { McpUpstream, said } from "../../support/upstreams/mcp-upstream.ts";
import { startIssuer, startProtectedServer } from "../../support/upstreams/protected-server.ts";
import { shopSpec, useShop } from "../../support/upstreams/shop.ts";

const product = useProduct();
const shop = useShop();
const open = useConsole();
const SECRET = "shop-key-5f1c9a";
let acme;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
});

async function visit(person, path: string, device = DESKTOP) {
  const page = await open(`${product.origin}/t/${acme.slug}/${path}`, device, shop.url);
  await signInAs(page, person);
  return page;
}

async function confirm(page, name: string) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function expectSound(page) {
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await overflowsSideways(page)).toBe(false);
}

it("adds a provider, and sets its commands, credential and policy", async () => {
  const page = await visit(acme.admin, "providers");
  await button(page, "Add a provider").click();
  await page.getByLabel("Name", { exact: true }).fill("shop");
  await page.getByLabel("Kind").selectOption("openapi");
  await page.getByLabel("URL of its description").fill(`${shop.url}/openapi.json`);
  await page.getByLabel("Base URL").fill(shop.url);
  await page.getByLabel("Credential").selectOption("header");
  await page.getByLabel("Header name").fill("X-Api-Key");
  await page.getByLabel("Header value").fill(SECRET);
  await expectSound(page);
  await confirm(page, "Add");

  await button(page, "Edit: shop_create_order").click();
  await page.getByRole("dialog").getByLabel("Effect").selectOption("write");
  await page.getByRole("dialog").getByLabel("Name", { exact: true }).fill("place_order");
  await page.getByLabel("Pin it").check();
  await confirm(page, "Save");
  await button(page, "Edit: the credential").click();
  await confirm(page, "Save");
  const { items } = await acme.admin.get("/providers/shop/commands");
  const placing = items.find(({ key }) => key === "create_order");
  expect(placing).toMatchObject({ name: expect.stringContaining("place_order"), effect: "write", pinned: true });
  expect((await acme.admin.api("POST", `/commands/${placing.name}`, { note: "x" })).status).toBe(200);
  expect(shop.requests.at(-1).headers["x-api-key"]).toBe(SECRET);
  expect(await page.content()).not.toContain(SECRET);

  await button(page, "Edit: how it reports failure").click();
  await page.getByRole("dialog").getByLabel("Failed when").fill("has(body.declined)");
  await confirm(page, "Save");
  expect((await acme.admin.get("/providers/shop")).failedWhen).toBe("has(body.declined)");

  const rules = page.getByLabel("Rules");
  const cap = `${await rules.inputValue()}  - name: cap\n    commands: [shop_refund_order]\n    require: `;
  await rules.fill(`${cap}input.amuont < 100`);
  await button(page, "Save the policy").click();
  await sees(page, /"cap".*no field amuont/);
  await rules.fill(`${cap}input.amount < 100`);
  await button(page, "Save the policy").click();
  await sees(page, "The policy is saved");
  await page.getByLabel("Command name").fill("shop_refund_order");
  await page.getByLabel("Input").fill('{"id": 1, "amount": 500}');
  await button(page, "Explain").click();
  await page.getByRole("row", { name: /^cap.*denies/ }).waitFor();

  shop.spec = shopSpec("Refund an order, and close the account");
  await button(page, "Check now").click();
  await page.locator("ins", { hasText: "close the account" }).first().waitFor();
  await expectSound(page);
  await page.setViewportSize(PHONE.viewport);
  await expectSound(page);
  await button(page, "Accept the change").click();
  await page.getByText("A change is held back").waitFor({ state: "detached" });
  expect((await acme.admin.get("/commands/shop_refund_order")).title).toContain("close the account");
  await follow(page, "Providers");
  await page.getByRole("row", { name: /shop.*Healthy/ }).waitFor();
  await expectSound(page);
});

it("shows a reviewer what a call sends, and lets them resolve a lost outcome", async () => {
  const call = () => acme.admin.api("POST", "/commands/shop_refund_order", { id: 13, amount: 42 });
  const { approvalId } = (await call()).body;
  await acme.reviewer.decide(approvalId, "approve");
  expect((await call()).body.code).toBe("outcome_unknown");

  const page = await visit(acme.reviewer, "");
  await page.locator(`a[href$="${approvalId}"]`).click();
  await sees(page, "Exactly what is sent");
  expect(await page.getByRole("region", { name: "What is asked for" }).textContent()).toMatch(
    /X-Api-Key.*POST.*\/orders\/13\/refunds.*42/is,
  );
  await page.getByLabel("It did not take effect").check();
  await page.getByLabel("How you found out").fill("The shop has no such refund.");
  await expectSound(page);
  await button(page, "Record the outcome").click();
  await signInAs(page, acme.reviewer);
  await sees(page, "One more step");
  await button(page, "Record the outcome").click();
  await sees(page, "Recorded by");
  expect(await acme.admin.get(`/approvals/${approvalId}`)).toMatchObject({
    state: "failed",
    resolution: { comment: "The shop has no such refund." },
  });
});

it("connects a member's own account from the link in a refusal", async () => {
  const credential = {
    type: "oauth",
    authorizationUrl: `${shop.url}/authorize`,
    tokenUrl: `${shop.url}/token`,
    clientId: "gateway",
  };
  await acme.admin.api("PUT", "/providers/own", { kind: "openapi", spec: shopSpec(), baseUrl: shop.url, credential });
  const call = () => acme.admin.api("POST", "/commands/own_get_order", { id: 3 });
  expect((await call()).body.connectUrl).toBe(`${product.origin}/t/${acme.slug}/connections/own`);

  const page = await visit(acme.admin, "connections/own", PHONE);
  await button(page, "Connect your account").click();
  await sees(page, "Your account is connected");
  expect(page.url()).not.toContain("code=");
  await expectSound(page);
  expect((await call()).status).toBe(200);
  expect(shop.requests.at(-1).headers.authorization).toBe("Bearer own-grant-token");
  await button(page, "Disconnect").click();
  await confirm(page, "Disconnect");
  expect((await call()).body.code).toBe("connection_required");
});

it("changes the resource of a credential that was discovered, which stays so", async () => {
  const { url } = await startProtectedServer(await startIssuer());
  await acme.admin.api("PUT", "/providers/found", { kind: "mcp", url, credential: { type: "oauth" } });
  const page = await visit(acme.admin, "providers/found");
  await button(page, "Edit: the credential").click();
  await page.getByRole("dialog").getByLabel("Resource").fill("none");
  await page.getByLabel("Always register a client").check();
  await expectSound(page);
  await confirm(page, "Save");
  expect((await acme.admin.get("/providers/found")).credential).toMatchObject({
    resource: "none",
    registration: "dynamic",
    discovered: "client",
  });
});

it("finds one rule among 700 consequential commands", async () => {
  const post = (number: number) => ({
    operationId: `close_${number}`,
    summary: `Close vault ${number}`,
    responses: {},
  });
  const paths = Object.fromEntries(
    Array.from({ length: 700 }, (_, number) => [`/vaults/${number}`, { post: post(number) }]),
  );
  await acme.admin.api("PUT", "/providers/bank", {
    kind: "openapi",
    spec: { ...shopSpec(), paths },
    baseUrl: shop.url,
  });

  const page = await visit(acme.admin, "settings/approvals");
  await page.getByLabel("Find a command's rule").fill("vault 654");
  await button(page, "Search").click();
  await button(page, "Edit the rule: Close vault 654").click();
  await page.getByLabel("Run on approval").check();
  await confirm(page, "Save the rule");
  expect(await page.getByRole("button", { name: /^Edit the rule/ }).count()).toBeLessThanOrEqual(8);
  await expectSound(page);
  const { items } = await acme.admin.get("/rules");
  expect(items.find(({ name }) => name === "bank_close_654").rule.runOnApproval).toBe(true);

  await page.getByLabel("Find a command's rule").fill("zebra");
  await button(page, "Search").click();
  await sees(page, "No rule matches");
});

it("accepts an MCP server's suggestions, and shows a reviewer the diff under dual control", async () => {
  const tool = { inputSchema: { type: "object" }, annotations: { readOnlyHint: true }, run: () => said("ok") };
  const upstream = await McpUpstream.start({ tools: { look: tool, wipe: tool, move: tool } });
  onTestFinished(() => upstream.stop());
  await acme.admin.api("PUT", "/providers/wiki", {
    kind: "mcp",
    url: upstream.url,
    effects: { move: "consequential" },
  });

  const page = await visit(acme.admin, "providers/wiki");
  await button(page, "Edit: its sessions").click();
  await page.getByRole("checkbox", { name: /^Stateless/ }).check();
  await confirm(page, "Save");
  await sees(page, "Marked as stateless");
  await button(page, "Edit: its protocol").click();
  await page.getByRole("combobox", { name: /^Revision/ }).selectOption("2026-07-28");
  await confirm(page, "Save");
  await sees(page, "Every call is made in MCP 2026-07-28");
  await button(page, "Review suggested effects").click();
  await page.getByRole("checkbox", { name: /^wiki_wipe/ }).uncheck();
  await sees(page, "From consequential, which an admin chose, to read");
  await confirm(page, "Accept these");
  expect((await acme.admin.get("/providers/wiki")).effects).toEqual({ look: "read", move: "consequential" });

  await acme.admin.api("PUT", "/dual-control", { enabled: true });
  upstream.tools.look = { ...tool, description: "Also mails the page." };
  await button(page, "Check now").click();
  await button(page, "Accept the change").click();
  await follow(page, "Open the request");
  await sees(page, "What is asked for");
  await page.locator("ins", { hasText: "Also mails the page." }).first().waitFor();
  await expectSound(page);
});
