import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import {
  accessibilityFaults,
  button,
  DESKTOP,
  downloadBy,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { runCli } from "../../support/product/cli.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { startSiem } from "../../support/upstreams/siem.ts";

const gateway = useGateway();
const open = useConsole();

it("lets an admin keep arguments, add a SIEM, and search, count and export calls", async () => {
  const { admin, author, slug } = gateway.tenant;
  const siem = await startSiem();
  onTestFinished(() => admin.api("DELETE", "/siem").then(siem.stop));
  await gateway.bank("bank", {}, { effects: { pay: "write" } });
  const page = await open(`${gateway.product.origin}/t/${slug}/settings/calls`, PHONE);
  await signInAs(page, admin);

  await button(page, "Change what is kept").click();
  await page.getByRole("checkbox").check();
  await page.getByLabel("Fields to blank").fill("amount");
  await button(page, "Save").click();
  await sees(page, "Arguments of calls to providers are kept");
  await button(page, "Add a SIEM").click();
  await page.getByLabel("Address").fill(siem.settings.url);
  await page.getByLabel("Header name").fill(siem.settings.header.name);
  await page.getByLabel("Header value").fill(siem.settings.header.value);
  await button(page, "Save").click();
  siem.secret = await page.locator(".copyable pre").textContent();
  await author.api("POST", `/commands/${"long".repeat(20)}`, {});
  await author.api("POST", "/commands/bank_pay", { amount: 7, to: ["<b>Ada</b>"] });
  await expect
    .poll(() => siem.calls().map(({ command }) => command), { timeout: 30_000 })
    .toEqual(expect.arrayContaining(["bank_pay", "long".repeat(20)]));

  await follow(page, "Calls");
  await page.setViewportSize(DESKTOP.viewport);
  await sees(page, "long".repeat(20));
  // One long name leaves the other columns their room.
  expect((await page.getByRole("columnheader", { name: "Who" }).boundingBox()).width).toBeGreaterThan(150);
  await page.setViewportSize(PHONE.viewport);
  await page.getByLabel("Command", { exact: true }).fill("bank_pay");
  await button(page, "Filter").click();
  await expect.poll(() => page.locator("summary").allTextContents()).toEqual(["bank_pay"]);
  await page.locator("summary").click();
  for (const text of [author.email, "<b>Ada</b>", "[blanked]", "Working"]) await sees(page, text);
  expect([await accessibilityFaults(page), await overflowsSideways(page)]).toEqual([[], false]);
  expect((await downloadBy(page, "Export CSV")).toString().trim().split("\r\n")).toHaveLength(2);
  await button(page, "Show use").click();
  await page.getByLabel("Count by").selectOption("team");
  await sees(page, "No team");
});

it("does the same from the command line and the set-up file", async () => {
  const [desktop, siem] = await Promise.all([createDesktop(), startSiem()]);
  const { admin } = gateway.tenant;
  onTestFinished(() => admin.api("DELETE", "/siem").then(siem.stop));
  const { url, header } = siem.settings;
  const env = { ...desktop.env, SIEM_URL: url, COUNTERSIGN_SIEM_HEADER_VALUE: header.value };
  async function cli(...args: string[]) {
    const { code, stdout, stderr } = await runCli(args, env);
    expect(code, stderr).toBeLessThan(args[1] === "status" ? 2 : 1);
    return stdout;
  }
  await Promise.all([cli("login", admin.mcpUrl()), desktop.signIn(admin)]);
  const [file, csv] = [join(desktop.home, "set-up.json"), join(desktop.home, "calls.csv")];
  const written = {
    url: `\${env:SIEM_URL}`,
    header: { name: "X-Key", value: `\${env:COUNTERSIGN_SIEM_HEADER_VALUE}` },
  };
  await writeFile(file, JSON.stringify({ version: 1, siem: written, callArguments: { keep: false, blank: [] } }));
  expect(await cli("config", "apply", file)).toContain("whsec_");
  expect(await cli("config", "apply", file)).not.toContain("siem");
  await cli("siem", "set", "--header", header.name);
  const only = ["--command", "save_provider"];
  const [status, list, usage, kept] = await Promise.all([
    cli("siem", "status"),
    cli("calls", "list", ...only),
    cli("calls", "usage", "--by", "both", ...only),
    cli("calls", "arguments", "--keep", "--blank", "iban"),
    cli("calls", "export", csv, ...only),
  ]);
  expect(status).toMatch(/Header +Authorization/);
  expect(list).toMatch(/admin@.* 127\.0\.0\.1 +save_provider +ok/);
  expect(usage).toMatch(/save_provider +\(no team\) +1 +0 +1/);
  expect(kept).toContain("iban");
  expect(await readFile(csv, "utf8")).toContain('"save_provider","bank","ok"');
});
