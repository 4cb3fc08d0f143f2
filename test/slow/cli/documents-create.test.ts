import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { download } from "../../support/compliance/bundle.ts";
import { pdf } from "../../support/compliance/files.ts";
import { approved, file } from "../../support/compliance/filing.ts";
import { Browser } from "../../support/members/browser.ts";
import { button, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const folder = mkdtempSync(join(tmpdir(), "countersign-create-"));
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
let acme;
let env;
const home = mkdtempSync(join(tmpdir(), "countersign-home-"));
const asAdmin = { HOME: home, XDG_CONFIG_HOME: home };

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
  const { body } = await acme.admin.api("POST", "/clients", { kind: "service", name: "Nightly", roles: ["author"] });
  env = { COUNTERSIGN_URL: product.origin, COUNTERSIGN_CLIENT_ID: body.id, COUNTERSIGN_CLIENT_SECRET: body.secret };
  const login = startCli(["login", acme.admin.mcpUrl(), "--no-browser"], asAdmin);
  const [url] = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr), { timeout: 60_000 });
  await fetch(await new Browser().authorize(new URL(url), acme.admin));
  await login.exited;
  const files = {
    "access/index.md": "---\ntitle: Access policy\nlast_updated: 2024-01-12\n---\nAsk first.",
    "03 Risk Register 2024-03-29 (final).csv": "id,owner\nR1,Security",
    "Risk Register 2023-12-29.csv": "id,owner\nR0,Security",
    "risk-register-procedure.md": "Keep it current.",
    "hr/policy.md": "People",
    "it/policy.md": "Machines",
    "Политика.md": "Текст",
    "shots/mfa_20240301.png": PNG,
    "locked.pdf": pdf([["x"]], { locked: true }),
    "nothing.md": "",
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  symlinkSync(folder, join(folder, "shots", "up"));
});

afterAll(() => {
  for (const path of [folder, home]) rmSync(path, { recursive: true });
});

const push = (...flags) => runCli(["documents", "push", folder, "--create", ...flags], env);
const documents = async () =>
  Object.fromEntries((await acme.author.get("/documents")).items.map((one) => [one.slug, one]));

it("refuses a wrong secret, and names a variable that is missing", async () => {
  expect(await runCli(["whoami"], { ...env, COUNTERSIGN_CLIENT_SECRET: "wrong" })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("refused the service account"),
  });
  expect((await runCli(["whoami"], { ...env, COUNTERSIGN_URL: "" })).stderr).toContain("also set COUNTERSIGN_URL");
});

it("loads a folder with its own dates, names what it left, and says how to go on", async () => {
  const { code, stdout, stderr } = await push();
  expect(code, stderr).toBe(1);
  expect(stdout).toMatch(/^6 stored, 0 unchanged, 1 failed, 4 skipped\. 5 added.*--drop-missing/s);
  for (const said of ["mfa_20240301.png, unknown type", "nothing.md, empty", "12-29.csv, superseded", "up, repeated"])
    expect(stderr).toContain(said);
  expect(await documents()).toMatchObject({
    access: { title: "Access policy", reviewDays: 366, current: { asOf: "2024-01-12", asOfAssumed: false } },
    "risk-register": { current: { asOf: "2024-03-29" } },
    "risk-register-procedure": { current: { asOfAssumed: true } },
    "hr-policy": { title: "Hr policy" },
    "it-policy": { title: "It policy" },
  });
});

it("adds no document for a file that is refused or blank, or under a title that is taken", async () => {
  for (const [text, query] of [
    [" ", "?title=Blank"],
    ["Text", "?title=Access%20policy"],
    ["Text", "?title=Findings"],
  ])
    expect((await acme.author.upload("fresh", text, { query })).body.code).toBe("invalid_input");
  expect((await acme.reviewer.upload("fresh", "Text", { query: "?title=Fresh" })).status).toBe(403);
  expect(Object.keys(await documents()).filter((slug) => ["fresh", "locked"].includes(slug))).toEqual([]);
});

it("keeps any file when asked, and files a pack whose bundle holds it", async () => {
  expect((await acme.author.upload("access", PNG, { type: "image/png" })).body.code).toBe("unreadable_document");
  const { code, stdout, stderr } = await push("--as-evidence", "--as-of", "2024-02-02");
  expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/^2 stored, 6 unchanged/)]);
  expect(await documents()).toMatchObject({
    mfa: { current: { asOf: "2024-03-01", mediaType: "image/png", empty: false } },
    "hr-policy": { current: { version: 1, asOf: "2024-02-02", asOfAssumed: false } },
  });
  expect(await push("--as-evidence", "--drop-missing")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No document was dropped"),
  });
  const dropping = await runCli(
    ["documents", "push", folder, "--create", "--as-evidence", "--drop-missing", "--json"],
    asAdmin,
  );
  expect(JSON.parse(dropping.stdout), dropping.stderr).toMatchObject({
    dropped: { length: 8 },
    missing: [],
    added: [],
  });
  const host = await acme.author.host();
  const draft = await approved(host, acme.reviewer, { period: "2024-Q1" });
  const said = draft.findings.filter(({ document, code }) => document === "mfa" && code !== "review_overdue");
  expect(said).toMatchObject([{ code: "kept_unread", severity: "note" }]);
  const { files } = await download(acme.admin, (await file(host, draft)).structuredContent.filing_id);
  expect(Object.entries(files).find(([path]) => path.endsWith("-mfa.png"))[1]).toEqual(PNG);
});

it("lets an owner record a review, and pin a version, in the console", async () => {
  expect((await runCli(["documents", "owner", "access", acme.author.email], asAdmin)).code).toBe(0);
  const page = await open(`${product.origin}/t/${acme.slug}/documents/access`);
  await signInAs(page, acme.author);
  await button(page, "Mark as reviewed").click();
  await page.getByLabel("What was reviewed").fill("Read with the team");
  await button(page, "Record").click();
  await sees(page, "Reviewed, no change");
  expect((await documents()).access).toMatchObject({ owner: acme.author.email, current: { reviewed: true } });

  await acme.author.upload("access", "Ask twice.");
  await page.goto(`${product.origin}/t/${acme.slug}/drafts/new?period=2024-Q2`);
  await page.getByText("Use earlier versions").click();
  await page.getByLabel("Access policy").fill("1");
  await button(page, "Assemble").click();
  await page.getByText("the author pinned version 1").first().waitFor();

  await page.goto(`${product.origin}/t/${acme.slug}/drafts/new?period=2024-Q2&from=${page.url().split("/").at(-1)}`);
  expect(await page.getByLabel("Access policy").inputValue()).toBe("1");
});
