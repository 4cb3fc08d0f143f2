import Papa from "papaparse";
import { beforeAll, expect, it } from "vitest";
import { approved, ask, assemble, file, filingsOf, nextPeriod } from "../../support/compliance/filing.ts";
import {
  accessibilityFaults,
  button,
  DESKTOP,
  downloadBy,
  follow,
  link,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();
const open = useConsole();
let acme;
let host;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

const addressOf = (path: string) => `${product.origin}/t/${acme.slug}${path}`;

async function openAs(person, path = "", options = DESKTOP) {
  const page = await open(addressOf(path), options);
  await signInAs(page, person);
  return page;
}

const task = (page, name: string) => page.getByRole("table", { name: "To do" }).getByRole("row", { name });
const wordsOn = (page) => page.getByRole("main").innerText();

it("leads an author on a phone from a rejection to a mended draft, and from its approval to one filing", async () => {
  const draft = await assemble(host, { narrative: "## Summary\n\nA quiet quarter." });
  await acme.reviewer.decide(await ask(host, draft), "reject", { comment: "The outage is missing." });
  await acme.author.upload("access-review", "# With the outage");
  const page = await openAs(acme.author, "", PHONE);
  await sees(task(page, draft.period), "Mend or dismiss");
  expect([await accessibilityFaults(page), await overflowsSideways(page)]).toEqual([[], false]);
  await task(page, draft.period).getByRole("link").click();
  await sees(page, "Access review changed after this draft was assembled");
  expect(await button(page, "Ask again").count()).toBe(0);
  expect([await accessibilityFaults(page), await overflowsSideways(page)]).toEqual([[], false]);

  await follow(page, "Assemble again");
  expect(await page.getByLabel("Narrative").inputValue()).toBe("## Summary\n\nA quiet quarter.");
  await page.getByLabel("Narrative").fill("## Summary\n\nOne outage.");
  await button(page, "Assemble").click();
  await button(page, "Ask to file").click();
  await page.waitForURL("**/approvals/*");
  await acme.reviewer.decide(page.url().split("/").at(-1), "approve");
  await follow(page, "Inbox");
  await sees(task(page, draft.period), "Run it");
  await task(page, draft.period).getByRole("link").click();

  await page.route("**/run", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await button(page, "File the pack now").click();
  await sees(page, "You filed the pack");
  await sees(page, "Approved and carried out");
  expect(await wordsOn(page)).not.toContain("That did not work");
  expect(await filingsOf(acme.author, draft.period)).toHaveLength(1);
  await follow(page, "Open the filing");
  await sees(page, "Approved on");

  await follow(page, "Filings");
  const drafts = page.getByRole("table", { name: "Drafts" });
  await sees(drafts, /^Filed$/);
  await drafts.getByRole("row", { name: "Superseded" }).getByRole("link").click();
  await sees(page, "Another draft was filed for this period");
  expect(await button(page, "Ask to file").count()).toBe(0);

  await page.goto(addressOf(`/drafts/${(await assemble(host, { period: draft.period })).draft_id}`));
  await sees(page, "This period is filed already");
  expect(await wordsOn(page)).not.toContain("amendment_reason");
});

it("keeps the period in the address, and each period's text apart", async () => {
  const filed = await approved(host, acme.reviewer, { narrative: "As filed." });
  const { filing_id } = (await file(host, filed)).structuredContent;
  const page = await openAs(acme.author, `/filings/${filing_id}`);
  await follow(page, "Amend");
  const [period, narrative, reason] = ["Period", "Narrative", "Reason for the amendment"].map((label) =>
    page.getByLabel(label),
  );
  page.on("dialog", (dialog) => dialog.accept());
  await reason.fill("A figure was wrong.");
  expect(await narrative.inputValue()).toBe("As filed.");
  await page.reload();
  await expect.poll(() => reason.inputValue()).toBe("A figure was wrong.");
  expect(await period.inputValue()).toBe(filed.period);

  const other = nextPeriod();
  await period.fill(other.slice(0, 6));
  expect(await button(page, "Assemble").count()).toBe(0);
  await period.pressSequentially(other.slice(6));
  await expect.poll(() => narrative.inputValue()).toBe("");
  await sees(page, `It is for ${filed.period}, and comes back when you choose that again.`);
  await narrative.fill("Of the next quarter.");
  await page.reload();
  await expect.poll(() => narrative.inputValue()).toBe("Of the next quarter.");
  expect([await period.inputValue(), await reason.count()]).toEqual([other, 0]);
  await period.fill(filed.period);
  await expect.poll(() => narrative.inputValue()).toBe("As filed.");
});

it("shows a motion's request on its page, through approval, rejection and dismissal", async () => {
  await acme.admin.api("PUT", "/kits/motions", { enabled: true });
  const source =
    "name: tick\ntitle: Tick\ntrigger: manual\nsteps:\n  - id: pack\n    run: assemble_compliance_pack\n    with: { period: 2020-Q1 }\n";
  expect((await acme.author.api("POST", "/commands/commit_motion", { source })).body).toMatchObject({ version: 1 });
  const page = await openAs(acme.author, "/motions/tick");
  const decide = async (decision) => {
    await acme.reviewer.decide((await link(page, "Open the request").getAttribute("href")).split("/").at(-1), decision);
    await page.reload();
  };
  await button(page, "Turn on version 1").click();
  await sees(page, "Waiting for a decision");
  await decide("reject");
  await sees(page, "Rejected, so nothing ran");
  expect(await button(page, "Turn on version 1").count()).toBe(0);
  await follow(page, "Open the request");
  await button(page, "Dismiss").click();
  await sees(page, "It is off your list of things to do.");
  await button(page, "Ask again").click();
  await sees(page, "Earlier attempts");
  await follow(page, "tick");
  await sees(page, "Waiting for a decision");
  await decide("approve");
  await sees(page, "Approved, and not yet run");
  expect(await button(page, "Turn on version 1").count()).toBe(0);
});

it("names a person who left in a request, the ledger, its CSV and a document's history", async () => {
  const { admin, add } = acme;
  const leaver = await add("leaver", ["author"]);
  const id = await leaver.id();
  await leaver.upload("access-review", "# A last review");
  await admin.api("PUT", "/dual-control", { enabled: true });
  const { approvalId } = (await admin.api("PUT", "/groups/board", { members: [id] })).body;
  await admin.api("DELETE", `/members/${id}`);

  const page = await openAs(admin, `/approvals/${approvalId}`);
  const asked = page.getByRole("region", { name: "What is asked for" });
  await sees(asked, `${leaver.email} (left)`);
  expect(await asked.innerText()).not.toContain(id);
  expect(await button(page, "Ask again").count()).toBe(0);
  await follow(page, "Open the teams", "Documents", "Access review");
  await sees(page.getByRole("table", { name: "Versions" }), "Test leaver (left)");

  await follow(page, "Ledger");
  const rows = () => page.getByRole("table", { name: "Entries" }).locator("tbody tr").allInnerTexts();
  const upload = [expect.stringMatching(/document\.uploaded.*Test leaver \(left\)/s)];
  await page.getByLabel("Search").fill("LEAVER  Upload");
  await page.getByLabel("Member").selectOption({ label: `${leaver.email} (left)` });
  await button(page, "Filter").click();
  await expect.poll(rows).toEqual(upload);
  await page.reload();
  await expect.poll(rows).toEqual(upload);
  expect(await page.getByLabel("Member").inputValue()).toBe(id);
  const { data, meta } = Papa.parse(String(await downloadBy(page, "Export CSV")), {
    header: true,
    skipEmptyLines: true,
  });
  expect(meta.fields.join()).toBe(
    "seq,at,type,member,client,system,subject,data,prev,hash,member_name,member_email,subject_name",
  );
  expect(data).toMatchObject([{ member: id, member_name: "Test leaver", member_email: leaver.email }]);

  await button(page, "Clear").click();
  await page.getByLabel("Search").fill("leaver removed");
  await button(page, "Filter").click();
  await expect.poll(rows).toEqual([expect.stringMatching(/member\.removed.*Test admin.*Test leaver \(left\)/s)]);
  await page.getByLabel("Search").fill(addressOf(`/approvals/${approvalId}`));
  await button(page, "Filter").click();
  await expect.poll(rows).toEqual(["approval.void", "approval.opened"].map((type) => expect.stringContaining(type)));
  await page.goBack();
  await expect.poll(() => page.getByLabel("Search").inputValue()).toBe("leaver removed");
});
