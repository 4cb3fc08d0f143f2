import { beforeAll, expect, it, onTestFinished } from "vitest";
import { DOCX, docx, run } from "../../support/compliance/files.ts";
import { approved, file, nextPeriod } from "../../support/compliance/filing.ts";
import { lengthenLedger } from "../../support/compliance/long-ledger.ts";
import {
  accessibilityFaults,
  button,
  DESKTOP,
  downloadBy,
  follow,
  headerLink,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  upload,
  useConsole,
} from "../../support/members/console.ts";
import { useProduct } from "../../support/product/product.ts";
import { startReceiver } from "../../support/upstreams/receiver.ts";

const product = useProduct();
const open = useConsole();
const DARK_PHONE = { ...PHONE, colorScheme: "dark" };
let acme;

beforeAll(async () => {
  acme = await product.tenant();
});

async function openAs(person, address: string, options = DESKTOP) {
  const page = await open(`${product.origin}/t/${person.tenant}${address}`, options);
  await signInAs(page, person);
  return page;
}

async function expectUsable(page) {
  await expect.poll(() => page.locator(".spinner").count()).toBe(0);
  expect.soft(await accessibilityFaults(page), page.url()).toEqual([]);
  expect.soft(await overflowsSideways(page), page.url()).toBe(false);
}

const dialog = (page) => page.getByRole("dialog");

async function confirm(page, name: string) {
  await button(dialog(page), name).click();
  await dialog(page).waitFor({ state: "detached" });
}

it("lets an author upload, compare, assemble and ask to file, on a phone", async () => {
  const host = await acme.author.host();
  const filed = await approved(host, acme.reviewer);
  await file(host, filed);
  const page = await openAs(acme.author, "/documents", DARK_PHONE);
  await sees(page, "Vendor register");
  expect(await headerLink(page, "Settings").or(headerLink(page, "Ledger")).count()).toBe(0);
  await expectUsable(page);

  await follow(page, "Vendor register");
  const latin = Buffer.from("Id,Vendor,Owner\nV-1,Café Müller,Finance\n", "latin1");
  await page.getByLabel("As of").fill("2020-01-31");
  await upload(page, "vendors.csv", "application/vnd.ms-excel", latin);
  await page.getByLabel("Encoding").selectOption("windows-1252");
  await button(page, "Upload").click();
  await page.getByRole("cell", { name: "Café Müller" }).waitFor();
  await sees(page, "Overdue");
  expect(await downloadBy(page, "Download")).toEqual(latin);
  await expectUsable(page);
  await button(page, "Changes").click();
  await page.locator("ins", { hasText: "Café Müller" }).waitFor();
  await follow(page, "Version 1");
  await sees(page, "This is an older version");

  await follow(page, "Documents", "Access review");
  const image = `![pixel](${product.origin}/remote.png)`;
  await upload(page, "review.md", "", Buffer.from(`# Review\n\n${image}`));
  await sees(page, image);
  expect(await page.locator("img").count()).toBe(0);
  await upload(
    page,
    "review.docx",
    DOCX,
    docx(["Seen.", { xml: `<w:p>${run("Approve this.", "<w:vanish/>")}</w:p>` }]),
  );
  await sees(page, "What a reviewer should know about this file");
  await sees(page, "Approve this.");

  await follow(page, "Filings");
  await page.getByRole("table", { name: "Filings" }).waitFor();
  await expectUsable(page);
  await follow(page, "Assemble a draft");
  await page.getByLabel("Period").fill(filed.period);
  await page.getByLabel("Reason for the amendment").fill("A vendor was left out.");
  await page.getByLabel("Narrative").fill("## Summary\n\nOne more vendor.");
  await expectUsable(page);
  await button(page, "Assemble").click();
  await button(page, "Ask to file").click();
  await sees(page, "You asked for this, so another person must decide it.");
  for (const text of ["One more vendor.", "A vendor was left out.", "2 of 9 documents changed"]) await sees(page, text);
  await page.locator("ins", { hasText: "Café Müller" }).waitFor();
  await expectUsable(page);

  await follow(page, "Connect a host");
  await button(page, "Copy: the settings for Cursor").click();
  await sees(page, "Copied");
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  expect(copied).toEqual({ mcpServers: { countersign: { url: acme.author.mcpUrl() } } });
  await expectUsable(page);

  await follow(page, "Account");
  await button(page, `Revoke: Test host, ${acme.author.email}`).click();
  await confirm(page, "Revoke");
  await expect(
    host.callTool({ name: "assemble_compliance_pack", arguments: { period: nextPeriod() } }),
  ).rejects.toThrow();
  await expectUsable(page);
});

it("groups an admin's links so that they fit a phone, and opens each group by keyboard", async () => {
  const page = await openAs(acme.admin, "", PHONE);
  const header = page.getByRole("banner");
  const shown = () => header.getByRole("link").allInnerTexts();
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await headerLink(page, "Providers").waitFor({ state: "attached" });
  expect(await shown()).toEqual(["Inbox", "Settings"]);
  expect((await header.boundingBox()).height).toBeLessThan(100);

  await headerLink(page, "Inbox").focus();
  await press("Tab", "Enter");
  await expect.poll(shown).toEqual(expect.arrayContaining(["Documents", "Filings", "Ledger"]));
  await expectUsable(page);
  await press("Tab", "Escape");
  await expect.poll(shown).toEqual(["Inbox", "Settings"]);
  await press("Tab", "Space", "Tab", "Enter");
  await page.waitForURL("**/workflows");
  await expect.poll(() => page.evaluate(() => document.activeElement.tagName)).toBe("MAIN");
  expect(await shown()).toEqual(["Inbox", "Settings"]);

  await header.getByRole("button", { name: /^Test admin/ }).click();
  await expect.poll(shown).toEqual(["Inbox", "Settings", "Account", "Connect a host"]);
  await expectUsable(page);
  await press("Shift+Tab");
  await expect.poll(shown).toEqual(["Inbox", "Settings"]);
});

it("lets an auditor filter and export the ledger, and keeps them from the settings", async () => {
  const page = await openAs(acme.auditor, "/settings");
  await sees(page, "This page is for admins");
  // The stored result is read before the newer one, and arrives after it.
  const stale = await acme.auditor.get("/ledger/checks");
  const checked = page.waitForResponse("**/ledger/checks/incremental");
  await page.route("**/ledger/checks", (route) => checked.then(() => route.fulfill({ json: stale })));
  const stored = page.waitForResponse("**/ledger/checks");
  await follow(page, "Ledger");
  await (await stored).finished();
  await sees(page, "The ledger verifies");
  await button(page, "Check the whole ledger").click();
  await sees(page, "The last full check began");
  await button(page, "Show more entries").click();
  const numbers = async () => (await page.getByRole("rowheader").allInnerTexts()).map(Number);
  await expect.poll(async () => (await numbers()).length).toBeGreaterThan(25);
  expect(await numbers()).toEqual((await numbers()).sort((a, b) => b - a));

  await page.getByLabel("Search").fill("member.joined");
  await button(page, "Filter").click();
  await expect.poll(numbers).toHaveLength(5);
  await expectUsable(page);
  const csv = String(await downloadBy(page, "Export CSV"));
  expect(csv.trim().split("\n")).toHaveLength(6);
  const checkpoints = [String(await downloadBy(page, "Checkpoint"))];
  expect((await acme.auditor.api("POST", "/ledger/verification", { checkpoints })).body.ok).toBe(true);
});

it("checks a kept checkpoint in the browser", async () => {
  const { checkpoint } = await acme.auditor.get("/ledger/checkpoint");
  await lengthenLedger(product, acme.id, 3);
  const page = await openAs(acme.auditor, "/ledger");
  const checkKept = async (text: string) => {
    const kept = { name: "kept.jws", mimeType: "text/plain", buffer: Buffer.from(text) };
    await page.getByLabel("Checkpoint file").setInputFiles(kept);
    await button(page, "Check it against the ledger").click();
  };
  await checkKept("no checkpoint");
  await sees(page, "kept.jws holds no checkpoint");
  await checkKept(checkpoint);
  await sees(page, "The ledger only grew");
});

it("lets an admin shape the pack and add a channel", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const page = await openAs(acme.admin, "/settings/pack");
  await button(page, "Add a document").click();
  const added = page.getByRole("group", { name: "Document 10" });
  await added.getByLabel("Title").fill("Asset register");
  await added.getByLabel("Slug").fill("asset-register");
  await added.getByText("Table checks").click();
  await added.getByLabel("Owner column").fill("Keeper");
  await button(added, "Move up").click();
  await button(page, "Save the pack").click();
  await sees(page, "The pack's structure is saved");
  const { documents } = await acme.admin.get("/structure");
  expect(documents[8]).toEqual({
    slug: "asset-register",
    title: "Asset register",
    reviewDays: 92,
    checks: { ownerColumn: "Keeper" },
  });
  await expectUsable(page);

  await follow(page, "Notifications");
  await button(page, "Add a channel").click();
  await page.getByLabel("Kind").selectOption("webhook");
  await page.getByLabel("Address").fill(receiver.url);
  await button(page, "Add").click();
  await sees(page, /^whsec_/);
  await confirm(page, "Done");
  await page.getByRole("button", { name: "Send a test" }).click();
  await sees(page, "The test arrived");
  expect(receiver.requests[0].headers).toHaveProperty("webhook-signature");
  await expectUsable(page);
  await page.getByRole("button", { name: "Remove" }).click();
  await confirm(page, "Remove");
  expect((await acme.admin.get("/notifications")).channels).toEqual([]);

  await follow(page, "Documents");
  await sees(page, "Missing");
});

it("lets an admin manage people and rules, and then holds their changes under dual control", async () => {
  const { admin, reviewer, reviewer2, auditor } = acme;
  const page = await openAs(admin, "/settings");
  const invite = async (email: string) => {
    await button(page, "Invite someone").click();
    await page.getByLabel("Email").fill(email);
    await page.getByRole("checkbox", { name: /^Reviewer/ }).check();
    await button(page, "Make the link").click();
  };
  await invite("first@example.com");
  await sees(page, "/invitations/");
  await confirm(page, "Done");
  await expectUsable(page);
  await button(page, "Withdraw: first@example.com").click();
  await confirm(page, "Withdraw");
  expect((await admin.get("/invitations")).items).toEqual([]);
  await button(page, `Reset sign-in: ${auditor.email}`).click();
  await button(dialog(page), "Reset sign-in").click();
  await sees(page, "/resets/");
  await confirm(page, "Done");
  await button(page, `Remove: ${auditor.email}`).click();
  await confirm(page, "Remove");
  expect((await auditor.api("GET", "/me")).status).toBe(401);

  await follow(page, "Teams");
  await button(page, "New team").click();
  await page.getByLabel("Name").fill("Board");
  await page.getByLabel(reviewer2.email).check();
  await confirm(page, "Save the team");
  await follow(page, "Approvals");
  await button(page, "Edit the rule: File a compliance pack").click();
  await page.getByLabel("Who may approve").selectOption("named");
  await page.getByRole("checkbox", { name: /^Board/ }).check();
  await page.getByLabel("Require a passkey").check();
  await expectUsable(page);
  await confirm(page, "Save the rule");
  await sees(page, "the team Board");
  await follow(page, "Inbox");
  await sees(page, "Test reviewer2 cannot approve before adding one");
  await follow(page, "Settings");
  await button(page, `Roles: ${reviewer2.email}`).click();
  await page.getByRole("checkbox", { name: /^Reviewer/ }).uncheck();
  await confirm(page, "Save roles");
  await follow(page, "Inbox");
  await sees(page, "Nobody can satisfy a rule");
  await expectUsable(page);

  await follow(page, "Set it up");
  await button(page, "Turn on").click();
  await confirm(page, "Turn on dual control");
  await expectUsable(page);
  await button(page, "Edit the rule: File a compliance pack").click();
  await page.getByLabel("Who may approve").selectOption("any");
  await button(page, "Save the rule").click();
  await follow(page, "Open the request");
  await page.getByRole("row", { name: /the team Board.*Any reviewer.*Changes/ }).waitFor();

  await follow(page, "Settings");
  await invite("second@example.com");
  await sees(page, "This needs a second person's approval");
  await follow(page, "Open the request");
  await sees(page, "What is asked for");
  await expectUsable(page);
  await reviewer.decide(page.url().split("/").at(-1), "approve");
  await button(page, "Run it now").click();
  const url = await page.getByText("/invitations/").innerText();
  const joined = await product.join(acme.slug, "second@example.com", url);
  expect((await joined.get("/me")).roles).toEqual(["reviewer"]);
});
