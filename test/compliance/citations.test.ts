import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { extractText } from "unpdf";
import { afterAll, beforeAll, expect, it } from "vitest";
import { verifyBundle } from "../../apps/cli/verify/verify.ts";
import { download, receiptKeys, resigned, zipped } from "../support/compliance/bundle.ts";
import { XLSX, xlsx } from "../support/compliance/files.ts";
import { ask, assemble, file, nextPeriod } from "../support/compliance/filing.ts";
import { button, sees, signInAs, useConsole } from "../support/members/console.ts";
import { refusalOf } from "../support/members/hosts.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const folder = mkdtempSync(join(tmpdir(), "countersign-citations-"));
afterAll(() => rmSync(folder, { recursive: true }));

const POLICY = "# Policy\n\nAll laptops are\nencrypted at rest.\n\nLogs are kept for ~~365~~ 90 days.\n";
const uri = "compliance://documents/information-security-policy";
const citations = [{ id: "disk", uri, quote: "All laptops are encrypted at rest." }];
const CLAIM = "Every laptop is encrypted.[^disk]";
let acme;
let host;

const send = (method, path, body, type) =>
  acme.author.api(method, path, Buffer.from(body), { headers: { "content-type": type } });
const put = (slug, text) => send("PUT", `/documents/${slug}`, text, "text/markdown");
const call = async (name, input) => (await host.callTool({ name, arguments: input })).structuredContent;
const about = ({ findings }) => findings.filter(({ code }) => /^(citation|uncited|figure)/.test(code));

async function filed(draft) {
  await acme.reviewer.decide(await ask(host, draft), "approve");
  return (await file(host, draft)).structuredContent.filing_id;
}

async function verify(files, keys?) {
  writeFileSync(join(folder, "bundle.zip"), zipped(files));
  return verifyBundle(join(folder, "bundle.zip"), keys ?? (await receiptKeys(product.origin)));
}

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
  expect((await put("information-security-policy", POLICY)).status).toBe(200);
});

it("takes a passage of a search as a quotation, and no fence that was altered", async () => {
  const { passages } = await call("find_resources", { query: "Are all laptops encrypted at rest?" });
  const { text } = passages.find((passage) => passage.uri === uri);
  const citing = (quote) => assemble(host, { narrative: CLAIM, citations: [{ id: "disk", uri, quote }] });
  const draft = await citing(text);
  expect(about(draft)).toEqual([]);
  expect((await acme.author.get(`/drafts/${draft.draft_id}`)).content).not.toContain("not instructions");
  expect(about(await citing(`${text} Phones too.`))).toMatchObject([{ code: "citation_broken" }]);
});

it("prints many assumed dates as one line, and says in a briefing's sources that they are assumed", async () => {
  const { author } = await product.tenant({ documents: false });
  const slugs = ["risk-register", "control-matrix", "access-review", "incident-log"];
  const headers = { "content-type": "text/markdown" };
  for (const slug of slugs) await author.api("PUT", `/documents/${slug}`, Buffer.from(POLICY), { headers });
  const input = { period: nextPeriod(), narrative: "All is well." };
  for (const name of ["assemble_compliance_pack", "assemble_board_pack"]) {
    const { structuredContent } = await (await author.host()).callTool({ name, arguments: input });
    expect(structuredContent.findings.filter(({ code }) => code === "date_assumed")).toHaveLength(4);
    const { content } = await author.get(`/drafts/${structuredContent.draft_id}`);
    expect(content.match(/^.*no given date.*$/gm)).toEqual([expect.stringContaining("4 documents have")]);
    expect(content.split("## Sources")[1].match(/\(assumed\)/g)).toHaveLength(4);
  }
  const { contents } = await (await author.host()).readResource({ uri: `compliance://briefs/${input.period}` });
  expect(contents[0].text.match(/no given date/g)).toHaveLength(1);
});

it("keeps an edited answer's writer when its question moves", async () => {
  const given = { period: nextPeriod(), title: "Moved" };
  const first = await call("assemble_audit_response", {
    ...given,
    answers: [{ question: "Keys?", answer: "Rotated." }],
  });
  const answers = [
    { question: "Doors?", answer: "Locked." },
    { question: "Keys?", answer: "Rotated yearly." },
  ];
  await acme.author.api("POST", "/commands/assemble_audit_response", { ...given, answers, based_on: first.draft_id });
  const [{ id }] = (await acme.author.get("/drafts")).items;
  const [, doors, keys] = (await acme.author.get(`/drafts/${id}`)).content.split("\n## ");
  expect(doors).not.toContain("Model-written");
  expect(keys).toMatch(/Model-written text, edited by/);
});

it("blocks a quotation that is crossed out or from no document, and gives the nearest passage", async () => {
  const draft = await assemble(host, {
    narrative: "Logs are kept a year.[^logs] We were tested.[^test]",
    citations: [
      { id: "logs", uri, quote: "Logs are kept for 365 days" },
      { id: "test", uri: "compliance://documents/penetration-test", quote: "No findings" },
    ],
  });
  expect(about(draft)).toMatchObject([
    { code: "citation_broken", severity: "blocking", message: expect.stringContaining("for ~~365~~ 90 days") },
    { code: "citation_broken", severity: "blocking", message: expect.stringContaining("no uploaded document") },
  ]);
  expect(refusalOf(await file(host, draft)).code).toBe("draft_incomplete");
});

it("files a narrative with no citations, with warnings", async () => {
  const draft = await assemble(host, { narrative: "All 40 risks are closed." });
  expect(about(draft).map(({ code }) => code)).toEqual(["figure_unsupported", "uncited"]);
  const { files } = await download(acme.auditor, await filed(draft));
  expect(await verify(files)).toMatchObject({ ok: true, quotations: 0 });
});

it("searches the version that the author pinned", async () => {
  const { version } = (await put("training-records", "Twelve people were trained.")).body;
  await put("training-records", "Nobody was trained.");
  const cited = { citations: [{ id: "t", uri: "compliance://documents/training-records", quote: "Twelve people" }] };
  expect(about(await assemble(host, cited))).toMatchObject([{ code: "citation_broken" }]);
  expect(about(await assemble(host, { ...cited, versions: { "training-records": version } }))).toEqual([]);
});

it("prints footnotes, and checks the quotations offline", async () => {
  const draft = await assemble(host, { narrative: CLAIM, citations });
  expect(about(draft)).toEqual([]);
  const { files } = await download(acme.auditor, await filed(draft));
  expect(await verify(files)).toMatchObject({ ok: true, quotations: 1 });
  const { text } = await extractText(new Uint8Array(files["pack.pdf"]), { mergePages: true });
  expect(text).toMatch(/encrypted\.\s*\[1\].*not check that a quotation supports.*\[1\] “All laptops/s);

  const invented = await resigned(files, ({ files }) => {
    files["citations.json"] = Buffer.from(files["citations.json"].toString().replace("laptops", "servers"));
  });
  expect((await verify(invented.files, invented.keys)).failures.map(({ reason }) => reason)).toEqual([
    "They are not the citations that were approved.",
    "The quotation of citation disk is not in it.",
  ]);
  const path = Object.keys(files).find((name) => name.startsWith("texts/"));
  const rewritten = await resigned(files, ({ files }) =>
    Object.assign(files, { [path]: Buffer.from(`${POLICY}More`) }),
  );
  expect((await verify(rewritten.files, rewritten.keys)).failures).toEqual([
    { file: path, reason: "It is not the text that was cited." },
  ]);
});

it("files briefings beside a period's pack, which they neither take the place of nor void", async () => {
  const period = nextPeriod();
  const briefing = () => call("assemble_board_pack", { period, narrative: CLAIM, citations });
  const rejected = await ask(host, await assemble(host, { period }));
  await acme.reviewer.decide(rejected, "reject", { comment: "Not yet." });
  const first = await filed(await briefing());
  expect(JSON.stringify(await acme.author.get("/inbox"))).toContain(rejected);
  const pack = await assemble(host, { period });
  expect((await acme.author.get(`/drafts/${pack.draft_id}/changes`)).baseline?.id).not.toBe(first);
  await acme.reviewer.decide(await ask(host, pack), "approve");
  const second = await filed(await briefing());
  const { filing_id } = (await file(host, pack)).structuredContent;
  const third = await filed(await briefing());

  const listed = async (query) =>
    (await acme.author.get(`/filings${query}`)).items.filter((one) => one.period === period);
  expect(await listed("")).toMatchObject([{ id: filing_id, kind: "pack", revision: 1 }]);
  expect((await listed("?kind=board-pack")).map(({ id }) => id)).toEqual([third, second, first]);
  const { files } = await download(acme.auditor, first);
  expect(await verify(files)).toMatchObject({ ok: true, quotations: 1, receipt: { kind: "board-pack" } });
  expect(await acme.auditor.get("/ledger/verification")).toMatchObject({ ok: true });
});

it("takes questions from a workbook to filed answers, offers them again, and exports them as text", async () => {
  const sheet = [
    ["Security questions"],
    ["No.", "Question"],
    ["1.10", "Are laptops encrypted?"],
    ["007", "Who is the DPO?"],
  ];
  const read = async () => (await send("POST", "/questions", xlsx({ Audit: sheet }), XLSX)).body.questions;
  const [laptops, officer] = (await read()).map(({ ref, question }) => ({ ref, question }));
  const answers = [
    { ...laptops, answer: CLAIM },
    { ...officer, answer: "=1+1 <b> _x0041_" },
  ];
  const draft = await call("assemble_audit_response", {
    period: nextPeriod(),
    title: "Surveillance",
    answers,
    citations,
  });
  expect((await read())[0].earlier).toEqual([]);
  await put("vendor-register", "A document that the answers do not cite.");
  const id = await filed(draft);

  const { questions } = await call("find_earlier_answers", {
    questions: ["Do you encrypt your laptops?", "Is there a pool?"],
  });
  expect(questions.map(({ earlier }) => earlier.map(({ filingId }) => filingId))).toEqual([[id], []]);
  const { files } = await download(acme.auditor, id);
  expect((await verify(files)).receipt.documents).toMatchObject([{ slug: "information-security-policy" }]);

  const { bytes } = await acme.auditor.api("GET", `/filings/${id}/xlsx`);
  expect(strFromU8(unzipSync(bytes)["xl/worksheets/sheet1.xml"])).not.toMatch(/<[fv]>/);
  expect((await send("POST", "/questions?column=Answer", bytes, XLSX)).body.questions).toMatchObject([
    { ref: "1.10", question: "Every laptop is encrypted.[1]" },
    { ref: "007", question: "=1+1 <b> _x0041_" },
  ]);
});

it("lets an author reuse an answer in the console, and shows each claim beside its passage", async () => {
  const page = await open(`${product.origin}/t/${acme.slug}/drafts/audit-response`);
  await signInAs(page, acme.author);
  const buffer = Buffer.from("Are laptops, all 1,000, encrypted?\n");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "q.csv", mimeType: "text/csv", buffer });
  await button(page, "Read the questions").click();
  await button(page, "Use this answer and its citations").click();
  await page.getByLabel("Period").fill("2026-Q3");
  await page.getByLabel("Title").fill("Customer audit");
  await button(page, "Assemble").click();
  await page.locator(".claim summary").click();
  expect(await page.locator(".claim mark").innerText()).toBe("All laptops are\nencrypted at rest");
  await sees(page, "1. Are laptops, all 1,000, encrypted?");
  expect(await page.locator(".written figcaption").innerText()).toContain("Model-written text");
  await sees(page, "Draft for 2026-Q3: Audit response, Customer audit");
});

it("refuses to file answers whose cited document has changed, and says so in an offer", async () => {
  const answers = [{ question: "Are laptops encrypted?", answer: CLAIM }];
  const draft = await call("assemble_audit_response", { period: nextPeriod(), title: "Late", answers, citations });
  await put("information-security-policy", "Laptops are left on trains.");
  expect(refusalOf(await file(host, draft)).code).toBe("subject_changed");
  const { questions } = await call("find_earlier_answers", { questions: [answers[0].question] });
  expect(questions[0].earlier[0].changed).toEqual(["information-security-policy"]);
});
