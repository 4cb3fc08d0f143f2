import { expect, it } from "vitest";
import { accessibilityFaults, button, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();

it("makes a tool set, a rule and an effect by pattern, and a set-up account", async () => {
  const { admin, slug } = gateway.tenant;
  await gateway.bank("bank");
  const base = `${gateway.product.origin}/t/${slug}`;
  const page = await open(`${base}/settings/tool-sets`);
  await signInAs(page, admin);
  async function fillIn(opener: string, fields, submit: string) {
    await button(page, opener).click();
    const dialog = page.getByRole("dialog");
    for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(text);
    await button(dialog, submit).click();
  }

  await fillIn("New tool set", { Name: "desk", Tools: "bank_p*\nbank_typo" }, "Save the tool set");
  await sees(page, `${base}/sets/desk/mcp`);
  await sees(page, "No tool fits bank_typo");
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole("link", { name: "Approvals" }).last().click();
  await fillIn("Add a rule for several commands", { Pattern: "bank_*", "Approvals needed": "2" }, "Save the rule");
  await sees(page, "by the rule for bank_*");
  expect((await admin.get("/rules/bank_pay")).quorum).toBe(2);

  await page.goto(`${base}/providers/bank`);
  await fillIn("Set effects by pattern", { "Writes, which run at once": "bank_pe*\nnone_*" }, "Save");
  await sees(page, "The pattern none_* in effects fits no command.");
  expect((await admin.get("/commands/bank_people")).effect).toBe("write");

  await page.goto(`${base}/settings/clients`);
  await fillIn("Add a set-up account", { Name: "CI" }, "Add");
  await sees(page, "The client secret");
  const [{ setUp }] = (await admin.get("/clients")).items;
  expect(setUp).toBe(true);
  const { items } = await admin.get("/access?command=bank_echo");
  expect(items.map(({ member }) => member.name)).not.toContain("CI");
});
