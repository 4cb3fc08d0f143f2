import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { verifyBundle } from "../../apps/cli/verify/verify.ts";
import { download, receiptKeys } from "../support/compliance/bundle.ts";
import { approved, file, filingsOf } from "../support/compliance/filing.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const URI = "library://documents/pay";
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

const create = (slug: string) => acme.admin.api("PUT", `/library/${slug}`, { title: "Ours" });
const remove = async (slug: string) => expect((await acme.admin.api("DELETE", `/library/${slug}`)).status).toBe(204);
const search = async (query: string) =>
  JSON.stringify(await host.callTool({ name: "find_resources", arguments: { query } }));

async function expectWithdrawn(slug: string) {
  for (const read of ["content", "content?version=1", "text", "text?version=1", "diff?from=1&to=1"])
    expect((await acme.author.api("GET", `/documents/${slug}/${read}`)).status, read).toBe(404);
}

it("never serves a deleted document's text again, and starts a new one of its name empty", async () => {
  await create("pay");
  await acme.admin.upload("pay", "Salaries: zebra");
  expect((await host.readResource({ uri: URI })).contents[0].text).toContain("zebra");
  expect(await search("zebra")).toContain(URI);
  await remove("pay");
  await expectWithdrawn("pay");

  await create("pay");
  await expectWithdrawn("pay");
  await expect(host.readResource({ uri: URI })).rejects.toThrow();
  expect(await search("zebra")).not.toContain(URI);
  expect((await acme.admin.upload("pay", "Pay day is Friday")).body.version).toBe(2);
  expect((await acme.author.get("/documents/pay/versions")).items.map(({ version }) => version)).toEqual([2]);
  for (const read of ["text?version=1", "diff?from=1&to=2"])
    expect((await acme.author.api("GET", `/documents/pay/${read}`)).status).toBe(404);

  await remove("pay");
  await create("pay");
  await remove("pay");
  await create("pay");
  expect((await acme.admin.upload("pay", "Pay day is Friday")).body).toMatchObject({ version: 3, created: true });
});

it("still proves a filed pack that pinned a document which was later deleted from the library", async () => {
  const draft = await approved(host, acme.reviewer);
  await file(host, draft);
  const structure = await acme.admin.get("/structure");
  const { slug } = structure.documents.at(-1);
  await acme.admin.api("PUT", "/structure", { ...structure, documents: structure.documents.slice(0, -1) });
  await create(slug);
  await remove(slug);
  await expectWithdrawn(slug);

  const { bytes, files } = await download(acme.auditor, (await filingsOf(acme.auditor, draft.period))[0].id);
  expect(Object.keys(files).filter((name) => name.includes(slug))).not.toEqual([]);
  const folder = mkdtempSync(join(tmpdir(), "countersign-library-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const bundle = join(folder, "bundle.zip");
  writeFileSync(bundle, bytes);
  expect(await verifyBundle(bundle, await receiptKeys(product.origin))).toMatchObject({ ok: true });
  expect((await acme.auditor.get("/ledger/verification")).ok).toBe(true);

  await acme.admin.api("PUT", "/structure", structure);
  expect((await acme.admin.get(`/documents/${slug}`)).current).toBeNull();
});

it("refuses an upload in words for people too, and marks text in another encoding", async () => {
  await create("files");
  const refusalOf = async (content, type: string, query = "") =>
    (await acme.admin.upload("files", content, { type, query })).body;
  const refusals = [
    await refusalOf(Buffer.from("Café", "latin1"), "text/plain"),
    await refusalOf(Buffer.from("Cafe", "utf16le"), "text/csv"),
    await refusalOf("GIF89a", "image/gif"),
    await refusalOf("{", "application/json"),
    await refusalOf("Text", "text/plain", "?asOf=2999-01-01"),
  ];
  expect(refusals.map(({ misencoded }) => misencoded)).toEqual([true, true, undefined, undefined, undefined]);
  for (const { forPeople } of refusals) expect(forPeople).toMatch(/^(?!.*(Content-Type|filename=|text\/|asOf)).+\.$/);
});
