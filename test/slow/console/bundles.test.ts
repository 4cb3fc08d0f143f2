import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, expect, it } from "vitest";
import { approved, file } from "../../support/compliance/filing.ts";
import { verifyByCli } from "../../support/compliance/small-bundle.ts";
import { accessibilityFaults, downloadBy, follow, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { runCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const folder = mkdtempSync(join(tmpdir(), "countersign-bundles-"));
let acme;
let filing;

const kindOf = (bytes: Uint8Array) =>
  ["pack.md", "ledger.jsonl", "proofs.json"].filter((name) => name in unzipSync(bytes));

beforeAll(async () => {
  acme = await product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } });
  const host = await acme.author.host();
  await file(host, await approved(host, acme.reviewer));
  [filing] = (await acme.admin.get("/filings")).items;
});
afterAll(() => rmSync(folder, { recursive: true }));

it("gives a request's bundle on its page, and a filing's small one on the filing's", async () => {
  const page = await open(`${product.origin}/t/${acme.slug}/approvals/${filing.approvalId}`);
  await signInAs(page, acme.admin);
  await sees(page, "Of the result it holds only a digest");
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(kindOf(await downloadBy(page, "Download the bundle"))).toEqual(["proofs.json"]);
  await follow(page, "Open the filing");
  await sees(page, "The full bundle also holds the whole ledger");
  expect(kindOf(await downloadBy(page, "Download the small bundle"))).toEqual(["pack.md", "proofs.json"]);
});

it("saves each kind of bundle from the CLI, and leaves no file when that fails", async () => {
  const { body } = await acme.admin.api("POST", "/clients", { kind: "service", name: "Audit", roles: ["auditor"] });
  const env = {
    COUNTERSIGN_URL: product.origin,
    COUNTERSIGN_CLIENT_ID: body.id,
    COUNTERSIGN_CLIENT_SECRET: body.secret,
  };
  const save = (name: string, ...args: string[]) => runCli([...args, "-o", join(folder, name)], env);
  const ended = await Promise.all([
    save("request", "approvals", "bundle", filing.approvalId.slice(0, 8)),
    save("full", "filings", "bundle", filing.id),
    save("small", "filings", "bundle", filing.id, "--small", "--since", "1", "2"),
  ]);
  expect(ended).toMatchObject([{ code: 0 }, { code: 0 }, { code: 0 }]);
  const [request, full, small] = ["request", "full", "small"].map((name) => readFileSync(join(folder, name)));
  expect([request, full, small].map(kindOf)).toEqual([
    ["proofs.json"],
    ["pack.md", "ledger.jsonl"],
    ["pack.md", "proofs.json"],
  ]);
  expect(JSON.parse(Buffer.from(unzipSync(small)["proofs.json"])).consistency).toMatchObject([
    { from: 1 },
    { from: 2 },
  ]);
  expect(await verifyByCli(product.origin, request)).toContain(acme.reviewer.email);
  expect((await save("none/file", "filings", "bundle", filing.id)).stderr).toContain("Cannot write");
  expect(readdirSync(folder).sort()).toEqual(["full", "request", "small"]);
});
