import { beforeAll, describe, expect, it } from "vitest";
import {
  accessibilityFaults,
  button,
  endToken,
  follow,
  holdChanges,
  loseAnswers,
  sees,
  signInAs,
  storedByBrowser,
  useConsole,
} from "../../support/members/console.ts";
import { motion } from "../../support/members/editors.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();
let admin;

beforeAll(async () => {
  ({ admin } = gateway.tenant);
  for (const kit of ["notes", "motions"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  for (const name of ["bank", "till"]) await gateway.bank(name);
});

async function visit(path: string, person = admin) {
  const page = await open(`${gateway.product.origin}/t/${gateway.tenant.slug}/${path}`);
  page.on("dialog", (dialog) => dialog.accept());
  await signInAs(page, person);
  return page;
}

const field = (page, label: string) => page.getByLabel(label, { exact: true });
const notesCalled = async (title: string) => (await admin.get("/notes")).items.filter((note) => note.title === title);

/** What a screen reader says with the field, once it is marked as at fault. */
async function errorAt(control) {
  await expect.poll(() => control.getAttribute("aria-invalid")).toBe("true");
  return control.evaluate((element) => document.getElementById(element.getAttribute("aria-describedby")).textContent);
}

describe("typed work", () => {
  it("is not left unawares, comes back marked, and is made once although it is sent twice", async () => {
    const page = await visit("notes/new");
    await field(page, "Title").fill("Half written");
    await follow(page, "Inbox");
    await sees(page, "Leave without saving?");
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Stay").click();
    await follow(page, "Inbox");
    await button(page, "Keep it and leave").click();
    await follow(page, "Notes", "Write a note");
    await sees(page, "This is what you typed earlier");
    await button(page, "Discard it").click();
    expect(await field(page, "Title").inputValue()).toBe("");

    await field(page, "Title").fill("Once");
    await endToken(page, "submit");
    await button(page, "Save").click();
    await sees(page, "Your sign-in had ended");
    const sent = await loseAnswers(page, 1);
    await button(page, "Save").dblclick();
    await page.getByRole("heading", { name: "Once" }).waitFor();
    expect([sent.length, (await notesCalled("Once")).length]).toEqual([2, 1]);
  });

  it("says that the outcome is not known when no answer comes, and finds it out after a reload", async () => {
    const page = await visit("notes/new");
    await field(page, "Title").fill("Unanswered");
    await loseAnswers(page, 4);
    await button(page, "Save").click();
    await sees(page, "It is not known whether that worked");
    await page.reload({ waitUntil: "commit" });
    await button(page, "Save").click();
    await page.getByRole("heading", { name: "Unanswered" }).waitFor();
    expect(await notesCalled("Unanswered")).toHaveLength(1);
  });

  it("can still be copied when what it belongs to is deleted, and goes on signing out", async () => {
    const { id } = (await admin.api("POST", "/notes", { title: "Doomed" })).body;
    const page = await visit(`notes/${id}`);
    await button(page, "Edit").click();
    await field(page, "Text").fill("An hour's writing");
    await admin.api("DELETE", `/notes/${id}?version=1`);
    await button(page, "Save").click();
    await sees(page, "You typed this, and it is not saved");
    expect(await page.getByRole("main").textContent()).toContain("An hour's writing");
    await button(page, "Sign out").click();
    await sees(page, "You are signed out");
    expect(await storedByBrowser(page)).not.toContain("writing");
  });

  it("cannot be cancelled once it is sent, so a secret that is shown once is shown", async () => {
    const page = await visit("settings/notifications");
    await button(page, "Add a channel").click();
    await field(page, "Kind").selectOption("webhook");
    await field(page, "Address").fill(`${(await gateway.service()).url}/hook-token`);
    expect(await storedByBrowser(page)).not.toContain("hook-token");
    const { sent, release } = await holdChanges(page);
    await button(page, "Add").dblclick();
    await sees(page, "Sent. Waiting for the answer");
    await button(page, "Cancel").click({ force: true });
    for (const _ of [1, 2, 3]) await page.keyboard.press("Escape");
    release();
    await sees(page, /whsec_/);
    expect(sent).toHaveLength(1);
  });
});

describe("a colleague's save", () => {
  it("is combined with one's own in a policy, and a refusal never stands beside an earlier success", async () => {
    const policy = (...rules) => ({ rules: [{ name: "all", access: "allow" }, ...rules] });
    await admin.api("PUT", "/providers/bank/policy", policy());
    const page = await visit("providers/bank");
    const rules = field(page, "Rules");
    await rules.fill(`${await rules.inputValue()}    maxRows: 5\n`);
    await admin.api("PUT", "/providers/bank/policy", policy({ name: "no-pay", commands: ["*pay"], access: "deny" }));
    await button(page, "Save the policy").click();
    await button(page, "Combine both").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await button(page, "Combine both").click();
    await button(page, "Save the policy").click();
    await sees(page, "The policy is saved");
    expect((await admin.get("/providers/bank/policy")).rules).toMatchObject([{ maxRows: 5 }, { access: "deny" }]);

    await rules.fill("rules: [");
    await button(page, "Save the policy").click();
    expect(await errorAt(rules)).toMatch(/^This is not YAML or JSON/);
    expect(await page.getByText("The policy is saved").count()).toBe(0);
  });

  it("that tightened a rule holds, and a rule whose approver left is not widened", async () => {
    const leaver = await gateway.tenant.auditor.id();
    const tighten = (rule) => admin.api("PUT", "/rules/file_compliance_pack", rule);
    await admin.api("PUT", `/members/${leaver}/roles`, { roles: ["reviewer"] });
    await tighten({ approvers: { people: [leaver] } });
    const page = await visit("settings/approvals");
    await button(page, "Edit the rule: File a compliance pack").click();
    await field(page, "Time to decide").fill("5");
    expect((await tighten({ approvers: { people: [leaver] }, requirePasskey: true })).status).toBe(200);
    await button(page, "Save the rule").click();
    await sees(page, "Changed by someone else");
    await button(page, "Save the rule").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    const rule = () => admin.get("/rules/file_compliance_pack");
    const saved = await rule();
    expect(saved).toMatchObject({ requirePasskey: true, expiresInSeconds: 5 * 86_400 });

    await admin.api("DELETE", `/members/${leaver}`);
    await page.reload({ waitUntil: "commit" });
    await button(page, "Edit the rule: File a compliance pack").click();
    await sees(page, "They can no longer approve");
    await field(page, "Time to decide").fill("6");
    await button(page, "Save the rule").click();
    await sees(page, "That did not work");
    expect(await rule()).toEqual(saved);
  });

  it("is what an editor opens on, although the list was read before it", async () => {
    const save = (text) => admin.api("PUT", "/workflows/onboard", { title: "Onboard", description: "New.", text });
    await save("Old.");
    const page = await visit("workflows");
    await sees(page, "Onboard");
    await save("New.");
    await follow(page, "Onboard");
    expect(await field(page, "Instructions").inputValue()).toBe("New.");
  });

  it("of a motion by the template's name is not replaced, and a problem's hint is no command line", async () => {
    await gateway.tenant.author.api("POST", "/commands/commit_motion", { source: motion("Theirs", "my-motion") });
    const page = await visit("compose");
    await button(page, "Commit").click();
    expect(await errorAt(field(page, "YAML"))).toBe(
      "There is a motion named my-motion already. Give yours another name.",
    );
    expect((await admin.get("/motions/my-motion")).latestVersion).toBe(1);

    await field(page, "YAML").fill(
      "name: a\ntitle: A\ntrigger: manual\nsteps:\n  - id: a\n    run: till_pay\n    with: { amont: 1 }\n",
    );
    await button(page, "Validate").click();
    expect(await page.getByRole("main").textContent()).not.toContain("my-motion already");
    await page.getByText("What till_pay takes and gives").first().click();
    await sees(page, /^amount$/);
    expect(await page.getByRole("main").textContent()).not.toContain("countersign describe");
  });
});

it("puts a refusal at its field, in that field's words, and moves there", async () => {
  const page = await visit("settings/pack");
  const opening = field(page, "Sections before the documents");
  await opening.fill(`Scope\n${"x".repeat(300)}`);
  await button(page, "Save the pack").click();
  expect(await errorAt(opening)).toMatch(/^“x+” must have at most \d+ characters/);
  expect(await opening.evaluate((element) => element === document.activeElement)).toBe(true);
  await follow(page, "Clients");
  await button(page, "Discard and leave").click();

  await button(page, "Add an app").click();
  await field(page, "Name").fill("Portal");
  await page.getByLabel("Redirect").fill("not an address");
  await button(page, "Add").click();
  expect(await errorAt(page.getByLabel("Redirect"))).toMatch(/^“not an address”/);
  expect(await page.getByRole("dialog").textContent()).not.toContain("redirectUris");
  await button(page, "Cancel").click();
  await button(page, "Discard what I typed").click();

  await follow(page, "Workflows", "New workflow");
  for (const label of ["Title", "Description", "Instructions"]) await field(page, label).fill("Mine");
  await admin.api("PUT", "/workflows/taken", { title: "Taken", description: "Theirs.", text: "Theirs." });
  await field(page, "Name").fill("taken");
  await button(page, "Save the workflow").click();
  expect(await errorAt(field(page, "Name"))).toBe("It is taken. Choose another.");
});
