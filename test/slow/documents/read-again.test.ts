import { beforeAll, expect, it } from "vitest";
import { sha256 } from "#core";
import { approved, assemble, file, onContent } from "../../support/compliance/filing.ts";
import { accessibilityFaults, signInAs, useConsole } from "../../support/members/console.ts";
import { refusalOf } from "../../support/members/hosts.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const SLUG = "information-security-policy";
const MISREAD = "Passwords last 36590 days.";
let [acme, host] = [];

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

/** Uploads a version, and then makes it look as if the first reader had read it, as `text` if that is given. */
async function storedEarlier(slug: string, html: string, text?: string) {
  const { version } = (await acme.author.upload(slug, html, { type: "text/html" })).body;
  await product.sql(
    `update tenant.document_versions set reader = 1, text = coalesce($4, text), text_sha256 = coalesce($5, text_sha256)
    where tenant_id = $1 and slug = $2 and version = $3`,
    [acme.id, slug, version, text, text && sha256(text)],
  );
  await product.sql("delete from tenant.search_index where tenant_id = $1", [acme.id]);
  // Replicas keep what they have read until the ledger moves.
  await acme.author.upload("training-records", `Changed for ${slug} ${version}`);
}

const readAgain = (slug: string, by = acme.author) => by.api("POST", `/documents/${slug}/readings`);
const codesOf = ({ findings }) =>
  onContent(findings)
    .filter(({ document }) => document === SLUG)
    .map(({ code }) => code);

it("reads a misread version again beside its old text, and voids what rested on that", async () => {
  await storedEarlier(SLUG, "<p>Passphrases last 90 days.</p>", MISREAD);
  const draft = await approved(host, acme.reviewer);
  expect(codesOf(draft)).toEqual(["earlier_reading"]);
  expect((await readAgain(SLUG, acme.auditor)).status).toBe(403);

  const answers = await Promise.all([readAgain(SLUG), readAgain(SLUG)]);
  expect(answers.map(({ body }) => [body.version, body.reading, body.changed]).sort()).toEqual([
    [2, 2, false],
    [2, 2, true],
  ]);
  const [content] = (await host.readResource({ uri: `compliance://documents/${SLUG}` })).contents;
  expect(content.text).toContain("Passphrases last 90 days.");
  expect((await acme.reviewer.get(`/documents/${SLUG}/text?reading=1`)).text).toBe(MISREAD);
  expect((await acme.reviewer.get(`/documents/${SLUG}/readings`)).items).toMatchObject([{ reader: 2 }, { reader: 1 }]);
  const found = await host.callTool({ name: "find_resources", arguments: { query: '"passphrases last"' } });
  expect(found.structuredContent.resources).toMatchObject([{ uri: content.uri }]);

  expect(await acme.reviewer.get(`/approvals/${draft.approvalId}`)).toMatchObject({
    state: "void",
    reason: expect.stringContaining("was read again"),
  });
  expect(refusalOf(await file(host, draft)).code).toBe("subject_changed");
  expect((await acme.author.get(`/drafts/${draft.draft_id}/status`)).state).toBe("outdated");
  expect(codesOf(await assemble(host))).toEqual([]);
});

it("leaves a request open when the version reads as before", async () => {
  await storedEarlier(SLUG, "<p>Keys last a year.</p>");
  const draft = await approved(host, acme.reviewer);
  expect(codesOf(draft)).toEqual([]);
  expect((await readAgain(SLUG)).body).toMatchObject({ created: true, changed: false });
  expect((await file(host, draft)).structuredContent.digest).toBe(draft.digest);
});

it("offers that on the document's page, with each reading's exact text", async () => {
  await storedEarlier(SLUG, "<h1>Scores</h1>", "Score 3*4*5");
  const page = await open(`${product.origin}/t/${acme.slug}/documents/${SLUG}`);
  await signInAs(page, acme.author);
  const shown = () => page.locator(".pack.document").innerText();
  await page.getByRole("button", { name: "Read again" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Read again" }).click();
  await expect.poll(shown).toBe("Scores");
  await page.getByRole("button", { name: "Exact text" }).click();
  await expect.poll(shown).toContain("# Scores");
  await page.getByLabel("Reading").selectOption("1");
  await expect.poll(shown).toContain("Score 3*4*5");
  expect(await accessibilityFaults(page)).toEqual([]);
});
