import { beforeAll, expect, it } from "vitest";
import { button, DESKTOP, endToken, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { motion } from "../../support/members/editors.ts";
import { postForm, register, signIn } from "../../support/members/oauth.ts";
import { callApi } from "../../support/members/person.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();
const OUT_OF_DATE = "This page may be out of date";

beforeAll(() => gateway.tenant.admin.api("PUT", "/kits/motions", { enabled: true }));

const addressOf = (path: string) => `${gateway.product.origin}/t/${gateway.tenant.slug}/${path}`;

async function visit(path: string, person = gateway.tenant.admin) {
  const page = await open(addressOf(path), DESKTOP);
  await signInAs(page, person);
  return page;
}

it("says when a page was last known while the server is unreachable, and once the token has ended", async () => {
  const page = await open(addressOf("documents"));
  await page.clock.install();
  await signInAs(page, gateway.tenant.admin);
  await page.getByRole("table").waitFor();
  await page.route("**/api/v1/**", (route) => route.abort());
  await page.clock.fastForward(15_000);
  await sees(page, "It could not be refreshed");
  await page.unrouteAll();
  await button(page, "Refresh").click();
  await page.getByText(OUT_OF_DATE).waitFor({ state: "detached" });

  // As on coming back to a tab after its hour.
  await endToken(page);
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await page.clock.fastForward(60_000);
  await sees(page, "Refreshing it needs a new sign-in");
  await Promise.all([
    page.waitForURL("**/console/callback*", { waitUntil: "commit" }),
    button(page, "Refresh").click(),
  ]);
  await page.getByRole("table").waitFor();
  expect(await page.getByText(OUT_OF_DATE).count()).toBe(0);
});

it("shows no made-up address for a service account's request or motion", async () => {
  const { origin } = gateway.product;
  const client = await gateway.tenant.admin.api("POST", "/clients", {
    kind: "service",
    name: "Job",
    roles: ["author"],
  });
  const { body: token } = await postForm(`${origin}/token`, {
    grant_type: "client_credentials",
    client_id: client.body.id,
    client_secret: client.body.secret,
    resource: `${origin}/api`,
  });
  const run = async (name: string, input) =>
    (await callApi(origin, token.access_token, "POST", `/commands/${name}`, input)).body;
  await run("commit_motion", { source: motion("Nightly", "nightly") });
  const { approvalId } = await run("enable_motion", { name: "nightly", version: 1 });

  const page = await visit("");
  for (const path of ["motions/nightly", `approvals/${approvalId}`]) {
    await page.goto(addressOf(path), { waitUntil: "commit" });
    await page.locator(".summary").getByText("Job").first().waitFor();
    expect(await page.getByRole("main").innerText()).not.toContain("service.invalid");
  }
});

it("offers to turn a motion on only once it knows of no open request", async () => {
  const { commit, command } = motionsOf(gateway);
  await command("enable_motion", await commit({ name: "asked", steps: [{ id: "a", map: "[1]", to: "= item" }] }));
  const page = await open(addressOf("motions/asked"));
  const held = [];
  await page.route("**/api/v1/approvals?*", (route) => held.push(route));
  await signInAs(page, gateway.tenant.author);
  await sees(page, "Committed by");
  await expect.poll(() => held.length).toBe(1);
  expect(await button(page, "Turn on version 1").count()).toBe(0);
  await held[0].continue();
  await sees(page, "Waiting for a decision");
});

it("says at its field that a run's input is not JSON", async () => {
  await motionsOf(gateway).enable({ name: "by-hand", steps: [{ id: "a", map: "[1]", to: "= item" }] });
  const page = await visit("motions/by-hand", gateway.tenant.author);
  await button(page, "Run now").click();
  await page.getByLabel("Input").fill("{");
  await button(page, "Run").click();
  await expect
    .poll(() => page.locator(".field-error").allInnerTexts())
    .toEqual([expect.stringMatching(/^This is not JSON/)]);
});

it("keeps a button's word whole beside a long host name", async () => {
  const { author } = gateway.tenant;
  const { client_id } = await register(gateway.product.origin, { client_name: "A-long-host-".repeat(8) });
  await signIn(gateway.product.origin, author, { client_id, resource: author.mcpUrl() });
  const page = await visit("account", author);
  await page.setViewportSize({ width: 800, height: 800 });
  const lines = await page.getByRole("button", { name: /^Revoke: A-long/ }).evaluate((element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return new Set([...range.getClientRects()].map(({ top }) => top)).size;
  });
  expect(lines).toBe(1);
});

it("is given a rejection's reason without the fence that a model gets", async () => {
  const { commit, command } = motionsOf(gateway);
  const which = await commit({ name: "refused", steps: [{ id: "a", map: "[1]", to: "= item" }] });
  const { approvalId } = await command("enable_motion", which);
  await gateway.tenant.reviewer.decide(approvalId, "reject", { comment: "Too often." });
  expect(await command("enable_motion", which)).toMatchObject({
    detail: expect.stringContaining("<data-"),
    forPeople: "A reviewer rejected this: “Too often.” You can ask again from the request's page.",
  });
});
