import { extractText } from "unpdf";
import { beforeAll, expect, it } from "vitest";
import { approved, ask, assemble, file } from "../../support/compliance/filing.ts";
import { signInAs, useConsole } from "../../support/members/console.ts";
import { refusalOf } from "../../support/members/hosts.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const NARRATIVE = "## Summary\nA calm quarter.\n\n## Audit results\nNo audit was held.";
let [acme, host] = [];

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

const contentOf = async (id: string) => (await acme.author.get(`/drafts/${id}`)).content;
const marksIn = (content: string) => [...content.matchAll(/^> \*\*(.*)\*\*, not checked/gm)].map(([, mark]) => mark);

async function pageAs(person, path: string) {
  const page = await open(`${product.origin}/t/${acme.slug}/${path}`);
  await signInAs(page, person);
  return page;
}

async function pdfText(path: string) {
  const { bytes } = await acme.reviewer.api("GET", `${path}/pdf`);
  return (await extractText(new Uint8Array(bytes))).text.map((page) => page.replace(/\s+/g, " "));
}

it("says who edited and adopted a model's text, and lets none of them approve it", async () => {
  const first = await assemble(host, { narrative: NARRATIVE });
  const { name } = await acme.reviewer2.get("/me");
  const page = await pageAs(acme.reviewer2, `drafts/new?period=${first.period}&from=${first.draft_id}`);
  await page.getByLabel("Narrative").fill(NARRATIVE.replace("calm", "busy"));
  await page.getByLabel("adopt it as mine").check();
  await page.getByRole("button", { name: "Assemble" }).click();
  await page.getByText(`Model-written text, edited by ${name}, adopted by ${name}`).waitFor();
  const edited = page.url().split("/").at(-1);
  expect(marksIn(await contentOf(edited))[1]).toBe(`Model-written text, adopted by ${name}`);

  const narrative = NARRATIVE.replace("calm", "busy").replace("No audit", "One audit");
  const last = await assemble(host, { period: first.period, narrative, based_on: edited });
  expect(marksIn(await contentOf(last.draft_id))).toEqual([
    `Model-written text, edited by ${name}, adopted by ${name}`,
    "Model-written text",
  ]);
  expect((await acme.reviewer2.decide(await ask(host, last), "approve")).body.code).toBe("not_eligible");
});

it("lets no host or program pass for a person", async () => {
  const input = { period: "1999-Q1", narrative: "From a script.", adopt: true };
  expect(refusalOf(await host.callTool({ name: "assemble_compliance_pack", arguments: input })).code).toBe(
    "invalid_input",
  );
  const send = (body) => acme.author.api("POST", "/commands/assemble_compliance_pack", body);
  expect((await send(input)).status).toBe(400);
  const { draft_id } = (await send({ ...input, adopt: false })).body;
  expect(marksIn(await contentOf(draft_id))).toEqual([expect.stringMatching(/^Sent by .* through the API$/)]);
});

it("starts an amendment from the filed text, shows each attempt's changes, and links the filing on", async () => {
  const draft = await approved(host, acme.reviewer, { narrative: `${NARRATIVE} 共有アカウントは禁止` });
  const before = await pdfText(`/drafts/${draft.draft_id}`);
  expect(before[0]).toMatch(/This copy shows no approval.*Contents Summary 2 Audit results 2/);
  expect(before[1].replaceAll(" ", "")).toContain("共有アカウントは禁止");
  const { filing_id } = (await file(host, draft)).structuredContent;

  const amending = { period: draft.period, amendment_reason: "An audit was missed." };
  const rejected = await assemble(host, amending);
  expect(await contentOf(rejected.draft_id)).toContain("> No audit was held.");
  await acme.reviewer.decide(await ask(host, rejected), "reject", { comment: "Name the audit." });
  const second = await assemble(host, { ...amending, narrative: NARRATIVE.replace("No audit", "One audit") });
  const approvalId = await ask(host, second);
  const page = await pageAs(acme.reviewer, `approvals/${approvalId}`);
  for (const title of ["Changes since the rejection", "What this amendment changes"]) {
    const added = page.getByRole("region", { name: title }).locator("ins");
    await expect.poll(() => added.allInnerTexts()).toContainEqual(expect.stringContaining("One audit was held."));
  }

  await acme.reviewer.decide(approvalId, "approve");
  const amendment = (await file(host, second)).structuredContent.filing_id;
  expect((await pdfText(`/filings/${filing_id}`))[0]).toContain(`Filing ${amendment} has taken this one's place`);
  await page.goto(`${product.origin}/t/${acme.slug}/filings/${filing_id}`);
  await page.getByRole("link", { name: "Open the amendment" }).click();
  await page.getByText("This is an amendment").waitFor();
});
