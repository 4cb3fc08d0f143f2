import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { Browser } from "../../support/members/browser.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const home = mkdtempSync(join(tmpdir(), "countersign-queue-"));
const env = { HOME: home, XDG_CONFIG_HOME: home };
const run = (...args: string[]) => runCli(args, env);
afterAll(() => rmSync(home, { recursive: true, force: true }));

/** Runs a command that asks for one sign-in. */
async function attend(...args: string[]) {
  const running = startCli([...args, "--no-browser"], env);
  onTestFinished(() => void running.child.kill());
  const url = await vi.waitUntil(() => /^ {2}(http\S+\/authorize\?\S+)\n/m.exec(running.stderr)?.[1], {
    timeout: 60_000,
  });
  await fetch(await new Browser().authorize(new URL(url), gateway.tenant.admin));
  return { code: await running.exited, stdout: running.stdout };
}

it("sets summaries up from a file, takes a reason, and decides several requests on one sign-in", async () => {
  const { admin } = gateway.tenant;
  await gateway.bank("bank");
  await admin.api("PUT", "/rules/bank_pay", { selfConfirm: true });
  await attend("login", admin.mcpUrl());

  const file = join(home, "setup.yaml");
  const channel = "Desk: { kind: email, address: desk@acme.example, team: finance, showSummary: true }";
  writeFileSync(
    file,
    `version: 1\ngroups: { finance: [] }\nsummaries: { bank_pay: "Pay {amount}" }\nchannels:\n  ${channel}\n`,
  );
  expect(await run("config", "apply", file)).toMatchObject({ code: 0 });
  expect(JSON.parse((await run("config", "apply", file, "--json")).stdout).changes).toEqual([]);
  await run("notifications", "set", "Desk", "--no-team");
  await run("config", "export", join(home, "export.yaml"), "--inline");
  expect(readFileSync(join(home, "export.yaml"), "utf8")).toMatch(
    /bank_pay: Pay \{amount\}[\s\S]*desk@acme.example\s+showSummary: true/,
  );

  const asked = await run(
    "run",
    "bank_pay",
    "--amount",
    "5",
    "--to",
    "Ada",
    "--countersign-reason",
    "Rent\nis due",
    "--json",
  );
  const second = await admin.api("POST", "/commands/bank_pay", { amount: 7, to: ["Ada"] });
  const ids = [JSON.parse(asked.stdout).approvalId, second.body.approvalId];
  const { stdout: queue } = await run("approvals", "queue");
  expect(queue).toContain(
    `The same in all\n    to = ["Ada"]\n  What differs\n  ${ids[0]}  Pay 5, +1 more\n    amount = 5\n`,
  );
  expect(queue).toMatch(/unverified.*\n +\| Rent\n +\| is due/);

  const { code, stdout } = await attend("approvals", "approve", ...ids);
  expect([code, stdout.match(/Recorded. It is approved/g).length]).toEqual([0, 2]);
  expect(stdout.indexOf('"amount": 5')).toBeLessThan(stdout.indexOf("inputSchema"));

  writeFileSync(file, "version: 1\nrules: { bank_pay: {} }\n");
  await run("config", "apply", file);
  expect(await admin.get("/rules/bank_pay")).not.toHaveProperty("selfConfirm");
});
