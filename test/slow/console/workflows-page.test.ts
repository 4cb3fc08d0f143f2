import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { Browser } from "../../support/members/browser.ts";
import {
  accessibilityFaults,
  button,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";
import { startGitHub } from "../../support/upstreams/github.ts";

const product = useProduct();
const open = useConsole();
const scratch = mkdtempSync(join(tmpdir(), "countersign-workflows-"));
const env = { HOME: scratch, XDG_CONFIG_HOME: scratch };
let acme;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function confirm(page, name: string) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function apply(config, ...flags: string[]) {
  const file = join(scratch, "set-up.yaml");
  writeFileSync(file, stringify(config));
  const { stdout, stderr } = await runCli(["config", "apply", file, "--json", ...flags], env);
  return JSON.parse(stdout || "{}").changes?.map(({ status, key }) => `${status} ${key}`) ?? stdout + stderr;
}

const ONBOARD = {
  title: "Onboard a vendor",
  description: "Checks a new vendor.",
  arguments: [{ name: "tier", label: "Tier", type: "choice", choices: ["low", "high"] }],
  text: "Go through the checklist.",
  resources: ["library://documents/vendors"],
};

it("sets up an empty tenant from one file, exports the same, and takes it down in an order that works", async () => {
  const login = startCli(["login", `${product.origin}/t/${acme.slug}`, "--no-browser"], env);
  const url = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr)?.[0], { timeout: 30_000 });
  await fetch(await new Browser().authorize(new URL(url), acme.admin));
  expect(await login.exited).toBe(0);

  const latin = Buffer.from("vendor,city\nAcme,Zürich\n", "latin1");
  writeFileSync(join(scratch, "vendors.csv"), latin);
  const applied = await apply({
    workflows: { onboard: ONBOARD },
    documents: {
      vendors: { title: "Vendors", file: "vendors.csv", type: "text/csv; charset=windows-1252" },
      "tracker-policy": { text: "# Policy\n\nOne issue for each fault.\n" },
    },
    kits: { tracker: true },
  });
  expect(applied).toEqual(
    [
      "kits.tracker",
      "documents.vendors",
      "documents.vendors.file",
      "documents.tracker-policy.text",
      "workflows.onboard",
    ].map((key) => `applied ${key}`),
  );
  expect((await acme.author.get("/documents/vendors/text")).text).toContain("Zürich");

  await runCli(["config", "export", join(scratch, "out.yaml"), "--inline"], env);
  const exported = parse(readFileSync(join(scratch, "out.yaml"), "utf8"));
  expect(exported).toMatchObject({
    kits: { tracker: true },
    documents: {
      vendors: { title: "Vendors", file: "out.vendors.csv" },
      "tracker-policy": { text: expect.stringContaining("each fault") },
    },
    workflows: { onboard: ONBOARD },
  });
  expect(readFileSync(join(scratch, "out.vendors.csv"))).toEqual(latin);
  expect(await apply(exported, "--prune")).toEqual([]);

  const faults = await apply({
    kits: { trucker: true },
    documents: { stray: { file: "absent.md" } },
    workflows: { pushy: { ...ONBOARD, text: "Then call file_compliance_pack." } },
  });
  for (const fault of ["no such kit", "Give a title", "no such file", "It names file_compliance_pack"])
    expect(faults).toContain(fault);
  expect(await apply({ kits: { tracker: false }, documents: {}, workflows: {} }, "--prune")).toEqual([
    "applied workflows.onboard",
    "applied kits.tracker",
    "applied documents.vendors",
  ]);
});

it("lets an admin turn on a kit, write a document and a workflow, and see how hosts use it", async () => {
  const page = await open(`${product.origin}/t/${acme.slug}/settings/kits`);
  await signInAs(page, acme.admin);
  await page.getByRole("button", { name: /^Turn on: Release notes/ }).click();
  await confirm(page, "Turn on");
  expect(await accessibilityFaults(page)).toEqual([]);

  await follow(page, "Workflows", "Library");
  await button(page, "New document").click();
  await page.getByLabel("Title").fill("Checklist");
  await page.getByLabel("Short name").fill("checklist");
  await confirm(page, "Add the document");
  await button(page, "Edit the text").click();
  await page.getByLabel("Text", { exact: true }).fill("# Checklist\n\nAsk for the audit report.");
  await button(page, "Save a new version").click();
  await sees(page, "Version 1");

  await follow(page, "Workflows", "New workflow");
  await page.getByLabel("Title").fill("Check a vendor");
  await page.getByLabel("Name", { exact: true }).fill("check_vendor");
  await page.getByLabel("Description").fill("Checks a new vendor.");
  await button(page, "Add an argument").click();
  await page.getByRole("group", { name: "Argument 1", exact: true }).getByLabel("Label").fill("Tier");
  await page.getByLabel("Name in the prompt").fill("tier");
  await page.getByLabel("Type").selectOption("choice");
  await page.getByLabel("Choices").fill("low\nhigh\n");
  await page.getByRole("checkbox", { name: /^Checklist/ }).check();
  await page.getByLabel("Other resources").pressSequentially("library://documents/checklist-two");
  expect(await page.getByLabel("Other resources").inputValue()).toBe("library://documents/checklist-two");
  await page.getByLabel("Other resources").fill("library://documents/absent\n");
  await page.getByLabel("Instructions").fill("Read the checklist, then call file_compliance_pack.");
  await sees(page, "It names file_compliance_pack");
  await sees(page, "It links library://documents/absent");
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByLabel("Other resources").fill("");
  await page.getByLabel("Instructions").fill("Read the checklist.");
  await sees(page, /It passes the check, at \d+ tokens/);
  await button(page, "Save the workflow").click();
  await button(page, "Delete: Check a vendor").waitFor();

  const host = await acme.author.host();
  await host.listPrompts();
  const { messages } = await host.getPrompt({ name: "check_vendor", arguments: { tier: "high" } });
  expect(messages.at(-1).content.uri).toBe("library://documents/checklist");
  await follow(page, "Check a vendor");
  await page.getByLabel("Title").fill("Check a vendor before signing");
  await button(page, "Save the workflow").click();
  await button(page, "Delete: Check a vendor before signing").waitFor();
  // The first client would answer from its cache.
  await (await acme.author.host()).listPrompts();
  await product.sql(
    `insert into tenant.prompt_use
     select $1, (now() at time zone 'utc')::date - n, host, '', 50, case host when 'Menu' then 20 + n % 5 * 9 else 0 end, 0, 0
     from generate_series(1, 45) n, unnest(array['Menu', 'Agent']) host where n % 7 < 5`,
    [acme.id],
  );
  await expect.poll(async () => (await acme.admin.get("/prompt-use")).changes, { timeout: 20_000 }).toHaveLength(1);

  await follow(page, "Prompt use");
  await sees(page, "Hosts are not ranked against each other");
  expect(await page.locator(".card .badge").allTextContents()).toEqual([
    "Never lists",
    "Lists, and nobody picks",
    "People pick",
  ]);
  const card = page.getByRole("region", { name: "Test host" });
  expect(await card.getByRole("img", { name: "Picked, by day: up to 1 a day" }).locator("line").count()).toBe(1);
  await card.getByText("The numbers").click();
  expect(await card.getByRole("table", { name: "Test host, by day" }).getByRole("cell").allTextContents()).toEqual([
    expect.any(String),
    "2",
    "1",
    "0",
    "check_vendor",
  ]);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.setViewportSize(PHONE.viewport);
  expect(await overflowsSideways(page)).toBe(false);
});

it("lets an author edit the house style, and does not lose another's edit unseen", async () => {
  const page = await open(`${product.origin}/t/${acme.slug}/workflows/library/house-style`, PHONE);
  await signInAs(page, acme.author);
  const text = page.getByLabel("Text", { exact: true });
  const stored = async () => (await acme.author.get("/documents/house-style/text")).text;
  for (const version of [1, 3]) {
    await button(page, "Edit the text").click();
    expect(await text.inputValue()).toContain(version === 1 ? "Highlights" : "Mine, 1.");
    await text.fill(`Mine, ${version}.`);
    await acme.admin.upload("house-style", `Theirs, ${version}.`);
    await button(page, "Save a new version").click();
    await sees(page, `Theirs, ${version}.`);
    expect(await stored()).toContain("Theirs");
    await button(page, "Keep mine").click();
    await button(page, "Save a new version").click();
    await sees(page, `Version ${version + 1}`);
    expect(await stored()).toContain(`Mine, ${version}.`);
  }
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(await overflowsSideways(page)).toBe(false);
});

it("offers the decision on release notes to their author, who is no reviewer", async () => {
  const github = await startGitHub({ "acme/app": { tags: {}, pulls: [] } });
  onTestFinished(() => github.stop());
  await acme.admin.api("PUT", "/providers/github", {
    kind: "openapi",
    baseUrl: github.url,
    spec: { openapi: "3.1.0", paths: {} },
    credential: { type: "header", value: "Bearer secret-token-1" },
    policy: { rules: [{ name: "all", access: "allow" }] },
  });
  const notes = { repo: "acme/app", tag: "v1", body: "## Fixes\nNone this week" };
  const { approvalId } = (await acme.author.api("POST", "/commands/publish_release_notes", notes)).body;
  const page = await open(`${product.origin}/t/${acme.slug}/approvals/${approvalId}`);
  await signInAs(page, acme.author);
  await button(page, "Approve").click();
  await sees(page, "You approved this request");
  expect((await acme.author.get(`/approvals/${approvalId}`)).state).toBe("approved");
});
