import { expect, it } from "vitest";
import { accessibilityFaults, button, follow, sees, signInAs, useConsole } from "../support/members/console.ts";
import { createDesktop } from "../support/members/desktop.ts";
import { runCli, startCli } from "../support/product/cli.ts";
import { operator, refused } from "../support/product/operator.ts";
import { useProduct } from "../support/product/product.ts";

const product = useProduct();
const open = useConsole();
const LOCKED = /under the rule dual_control, so no admin can .* `countersign tenants add-approver`/;

/** A tenant under dual control, whose rule names the reviewer through the group `board`, or as a person. */
async function underDualControl(by: "groups" | "people", cast = { reviewer: ["reviewer"], spare: ["reviewer"] }) {
  const tenant = await product.tenant({ documents: false, cast });
  const reviewerId = await tenant.reviewer.id();
  for (const [path, body] of [
    ["/groups/board", { members: [reviewerId] }],
    ["/rules/dual_control", { approvers: { [by]: [by === "groups" ? "board" : reviewerId] } }],
    ["/dual-control", { enabled: true }],
  ]) {
    expect((await tenant.admin.api("PUT", path, body)).status, path).toBe(200);
  }
  return { ...tenant, reviewerId };
}

const warningIn = ({ headers }) => headers.get("countersign-warning");
const foreseen = async (admin, change) => (await admin.api("POST", "/rules/check", change)).body.warning;
const addApprover = (slug: string, { email }) => ["tenants", "add-approver", slug, email];

it("removes the last approver with a warning, and lets the operator add one and no more", async () => {
  const cast = { reviewer: ["reviewer"], spare: ["reviewer"], author: ["author"] };
  const { slug, admin, author, spare, reviewerId } = await underDualControl("people", cast);
  expect(await refused(addApprover(slug, author), product.env)).toContain("has enough approvers");

  const before = await foreseen(admin, { member: { id: reviewerId, roles: [] } });
  const removal = await admin.api("DELETE", `/members/${reviewerId}`);
  expect([removal.status, warningIn(removal)]).toEqual([204, before]);
  expect(before).toMatch(LOCKED);
  const turnOff = () => admin.api("PUT", "/dual-control", { enabled: false });
  expect((await turnOff()).body.detail).toContain("tenants add-approver");

  expect(await refused(addApprover(slug, admin), product.env)).toContain("would not help");
  expect((await admin.get("/me")).roles).toEqual(["admin"]);
  const added = await operator(addApprover(slug, author), product.env);
  expect(added).toEqual({ madeReviewer: true, namedInRule: true, missing: 0 });
  expect((await admin.get("/ledger?limit=200")).items).toContainEqual(
    expect.objectContaining({ type: "dual_control.approver_added", actor: { system: "operator" } }),
  );

  const { approvalId } = (await turnOff()).body;
  expect((await spare.decide(approvalId, "approve")).body.code).toBe("not_eligible");
  expect((await author.decide(approvalId, "approve")).body.state).toBe("approved");
  expect((await turnOff()).status).toBe(200);
  expect(await refused(addApprover(slug, spare), product.env)).toContain("Dual control is off");
  expect((await admin.get("/ledger/verification")).ok).toBe(true);
});

it("warns when a group or a role is taken away, of the rules that this change made worse", async () => {
  const { admin, spare, reviewer, reviewerId } = await underDualControl("groups");
  await admin.api("PUT", "/rules/file_compliance_pack", { quorum: 2 });
  const empty = () => admin.api("PUT", "/groups/board", { members: [] });
  await reviewer.decide((await empty()).body.approvalId, "approve");
  const emptied = await empty();
  expect([emptied.status, emptied.body.warning]).toEqual([200, warningIn(emptied)]);
  expect(emptied.body.warning).toMatch(LOCKED);

  const demoted = await admin.api("PUT", `/members/${reviewerId}/roles`, { roles: ["auditor"] });
  expect([demoted.body.warning, warningIn(demoted)]).toEqual(
    Array(2).fill(expect.stringMatching(/^Too few people are left to approve under the rule file_compliance_pack\./)),
  );
  expect(warningIn(await admin.api("DELETE", `/members/${reviewerId}`))).toBeNull();
  const { body } = await admin.api("POST", "/commands/remove_member", { id: await spare.id() });
  expect(body.warning).toContain("the default rule and the rule file_compliance_pack");
});

it("warns when the one approver becomes the only admin, who cannot approve their own change", async () => {
  const { admin, reviewer } = await underDualControl("people", { reviewer: ["admin", "reviewer"] });
  expect(await foreseen(admin, {})).toBeNull();
  expect(warningIn(await reviewer.api("DELETE", `/members/${await admin.id()}`))).toMatch(LOCKED);
  const { items } = await reviewer.get("/rules");
  expect(items.find(({ name }) => name === "dual_control").problem).toContain("tenants add-approver");
});

it("warns in the console before a change and after it", async () => {
  const { slug, admin, reviewer } = await underDualControl("groups");
  const page = await open(`${product.origin}/t/${slug}/settings/teams`);
  await signInAs(page, admin);
  const dialog = page.getByRole("dialog");
  await button(page, "Edit: board").click();
  await dialog.getByLabel(reviewer.email).uncheck();
  await sees(dialog, LOCKED);
  await button(dialog, "Cancel").click();

  await follow(page, "Members");
  await button(page, `Roles: ${reviewer.email}`).click();
  await dialog.getByLabel(/^Reviewer/).uncheck();
  await sees(dialog, LOCKED);
  await button(dialog, "Cancel").click();

  await button(page, `Remove: ${reviewer.email}`).click();
  await sees(dialog, LOCKED);
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(dialog, "Remove").click();
  await dialog.waitFor({ state: "detached" });
  await sees(page, /0 reviewer\(s\) could give one.*tenants add-approver/);
});

it("warns in the CLI with the change, and when members are listed", async () => {
  const { admin, reviewer } = await underDualControl("people");
  const desktop = await createDesktop();
  const login = startCli(["login", admin.mcpUrl()], desktop.env);
  await desktop.signIn(admin);
  expect(await login.exited).toBe(0);
  const warned = { code: 0, stderr: expect.stringMatching(LOCKED) };
  const removal = await runCli(["members", "remove", reviewer.email, "--json"], desktop.env);
  expect(removal).toMatchObject(warned);
  expect(JSON.parse(removal.stdout).warning).toMatch(LOCKED);
  expect(await runCli(["members", "list"], desktop.env)).toMatchObject(warned);
});
