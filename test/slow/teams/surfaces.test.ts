import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { accessibilityFaults, button, downloadBy, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { Directory } from "../../support/members/directory.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const open = useConsole();

it("makes a SCIM token in the console, and shows the teams that it fills and what they can call", async () => {
  const { admin, author, slug } = gateway.tenant;
  await gateway.bank("bank");
  const rules = [{ name: "finance only", who: "'finance' in member.groups", access: "allow" }];
  await admin.api("PUT", "/providers/bank/policy", { rules });
  const page = await open(`${admin.origin}/t/${slug}/settings/teams`);
  await signInAs(page, admin);
  await button(page, "New SCIM token").click();
  await page.getByLabel("Name").fill("Entra");
  await button(page, "Make the token").click();
  const scim = new Directory(
    await page.getByText(/scim\/v2$/).innerText(),
    await page.getByText(/^cs_scim_/).innerText(),
  );
  await scim.addGroup("finance", [await author.id()]);
  await page.reload();
  await page.getByRole("row", { name: /finance.*Test author.*SCIM/ }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.goto(`${admin.origin}/t/${slug}/access`);
  await page.getByLabel("A row for").selectOption("group");
  await page.getByLabel("Only the command").fill("bank_echo");
  await button(page, "Show").click();
  await sees(page, "finance (1 of 1)");
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(String(await downloadBy(page, "Export CSV"))).toMatch(/"finance".*"bank_echo".*"finance only"/);
});

it("manages teams from the command line, and the set-up file leaves SCIM's alone", async () => {
  const { admin, author } = gateway.tenant;
  const desktop = await createDesktop();
  const login = startCli(["login", admin.mcpUrl()], desktop.env);
  await desktop.signIn(admin);
  await login.exited;
  const cli = (...args: string[]) => runCli(args, desktop.env);
  const [file, csv] = [join(desktop.home, "set-up.yaml"), join(desktop.home, "access.csv")];

  expect((await cli("teams", "set", "choir", author.email)).code).toBe(0);
  await writeFile(file, "groups: { finance: [] }");
  expect((await cli("config", "apply", file)).stderr).toContain("SCIM fills this team");
  await admin.api("PUT", "/groups/sales", { members: [await author.id()] });
  await writeFile(
    file,
    "groups: { finance: { scim: true }, new: { scim: true }, sales: { scim: true }, ops: { identityProviderGroup: on-call } }",
  );
  expect(await cli("config", "apply", file, "--prune")).toMatchObject({ code: 0 });
  expect((await cli("teams", "list")).stdout).toMatch(
    /HELD BACK\s+finance +1 +SCIM\s+new +0 +by hand\s+ops +0 +identity provider: on-call\s+sales +0/,
  );
  expect((await cli("access", "--by-team", "--provider", "bank")).stdout).toMatch(
    /finance \(1 of 1\) +bank_echo +read/,
  );
  await cli("access", "--command", "bank_echo", "--csv", csv);
  expect(await readFile(csv, "utf8")).toContain(author.email);
  expect((await cli("scim-tokens", "create", "Okta")).stdout).toContain("cs_scim_");
});
