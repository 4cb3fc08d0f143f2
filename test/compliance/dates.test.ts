import { beforeAll, expect, it } from "vitest";
import { approved, ask, assemble, file, lastPeriod, nextPeriod } from "../support/compliance/filing.ts";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const SLUG = "risk-register";
const today = new Date().toISOString().slice(0, 10);
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

const review = (body, by = acme.author) => by.api("POST", `/documents/${SLUG}/reviews`, { note: "Checked", ...body });
const codesOf = ({ findings }) => findings.filter(({ document }) => document === SLUG).map(({ code }) => code);
const packOf = async ({ draft_id }) => (await acme.author.get(`/drafts/${draft_id}`)).content;
const stateOf = async (id) => (await acme.auditor.get(`/approvals/${id}`)).state;

it("finds nothing in the quarter that the documents speak for, and warns of one that has not ended", async () => {
  expect((await assemble(host, { period: lastPeriod() })).findings).toEqual([]);
  const open = await assemble(host, { period: "2999-Q1" });
  expect(open.findings[0]).toMatchObject({ code: "period_open", severity: "warning" });
  expect(await packOf(open)).toContain("2999-Q1 has not begun");
});

it("shows a date that nobody gave as assumed, until it is corrected or reviewed", async () => {
  expect((await acme.author.upload(SLUG, "Undated")).body).toMatchObject({ asOf: today, asOfAssumed: true });
  const draft = await assemble(host);
  expect(codesOf(draft)).toEqual(["date_assumed"]);
  expect(await packOf(draft)).toContain("assumed)");
  const request = await ask(host, draft);

  expect((await review({ asOf: "2020-02-01" })).body).toMatchObject({
    version: 2,
    asOfAssumed: false,
    reviewed: false,
  });
  expect(await stateOf(request)).toBe("void");
  expect(refusalOf(await file(host, draft)).code).toBe("subject_changed");
  expect(codesOf(await assemble(host, { period: "2020-Q1" }))).toEqual(["review_overdue"]);

  expect((await review({ asOf: today })).body).toMatchObject({ reviewed: true, unchangedSince: "2020-02-01" });
  expect((await review({ asOf: today })).body.created).toBe(false);
  expect(codesOf(await assemble(host, { period: "2020-Q1" }))).toEqual([]);
  expect((await acme.reviewer.get(`/documents/${SLUG}/reviews`)).items).toMatchObject([
    { kind: "review" },
    { kind: "correction" },
  ]);

  for (const body of [{ asOf: "2999-01-01" }, { asOf: "2020-01-01", kind: "review" }, { asOf: today, note: " " }])
    expect((await review(body)).body.code).toBe("invalid_input");
  expect((await review({ asOf: today }, acme.reviewer)).status).toBe(403);
});

it("checks and files a pinned version, which a later upload does not void, and a new date does", async () => {
  const old = await acme.author.upload(SLUG, "id,owner\nR1,", { type: "text/csv", query: "?asOf=2021-03-01" });
  await acme.author.upload(SLUG, "id,owner\nR1,Security", { type: "text/csv" });
  const versions = { [SLUG]: old.body.version };
  const draft = await approved(host, acme.reviewer, { period: "2021-Q1", versions });
  expect(codesOf(draft)).toEqual(["version_pinned", "owner_missing"]);
  expect(await packOf(draft)).toContain(`pinned version ${old.body.version}`);
  await acme.author.upload(SLUG, "Newer still");
  expect((await acme.author.get(`/drafts/${draft.draft_id}/status`)).state).toBe("requested");
  expect((await file(host, draft)).structuredContent.digest).toBe(draft.digest);

  const second = await approved(host, acme.reviewer, { versions });
  await review({ asOf: "2021-02-01", version: old.body.version });
  expect(await stateOf(second.approvalId)).toBe("void");
  expect(refusalOf(await file(host, second)).code).toBe("subject_changed");

  for (const [slug, says] of [
    [SLUG, "has no version 99"],
    ["lunch", "has no document lunch"],
  ]) {
    const input = { period: nextPeriod(), versions: { [slug]: 99 } };
    expect(textOf(await host.callTool({ name: "assemble_compliance_pack", arguments: input }))).toContain(says);
  }
});

it("lets only a document's owner and admins replace or date it", async () => {
  const structure = await acme.admin.get("/structure");
  const ownedBy = (owner) => ({
    ...structure,
    documents: structure.documents.map((document) => (document.slug === SLUG ? { ...document, owner } : document)),
  });
  const owner = await acme.add("owner", ["author"]);
  expect((await acme.admin.api("PUT", "/structure", ownedBy(acme.auditor.email))).body.code).toBe("invalid_input");
  expect((await acme.admin.api("PUT", "/structure", ownedBy(owner.email.toUpperCase()))).status).toBe(200);
  expect((await acme.author.upload(SLUG, "Not mine")).body.code).toBe("policy_denied");
  expect((await review({ asOf: today })).body.code).toBe("policy_denied");
  expect((await owner.upload(SLUG, "Mine")).status).toBe(200);

  await acme.admin.api("DELETE", `/members/${(await owner.get("/me")).id}`);
  expect((await acme.author.upload(SLUG, "Still not mine")).status).toBe(403);
  expect((await acme.admin.upload(SLUG, "An admin's")).status).toBe(200);
  expect((await acme.admin.api("PUT", "/structure", { ...ownedBy(owner.email), closing: [] })).status).toBe(200);

  expect((await acme.admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
  expect((await acme.admin.api("PUT", "/structure", ownedBy(undefined))).body.code).toBe("approval_required");
});

it.each([
  "update tenant.document_reviews set as_of = as_of + 1",
  "update tenant.document_versions set as_of_assumed = not as_of_assumed",
])("has the ledger notice: %s", async (forgery) => {
  const { admin, id } = await product.tenant({ documents: false, cast: {} });
  await admin.upload(SLUG, "Undated");
  await review({ asOf: "2020-01-01" }, admin);
  expect((await admin.get("/ledger/verification")).ok).toBe(true);
  await product.sql(`${forgery} where tenant_id = '${id}'`);
  expect((await admin.get("/ledger/verification")).ok).toBe(false);
});
