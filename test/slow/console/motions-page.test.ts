import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { Browser } from "../../support/members/browser.ts";
import {
  accessibilityFaults,
  button,
  downloadBy,
  follow,
  overflowsSideways,
  PHONE,
  sees,
  signInAs,
  useConsole,
} from "../../support/members/console.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { startModel } from "../../support/upstreams/model.ts";

const gateway = useGateway();
const open = useConsole();
const scratch = mkdtempSync(join(tmpdir(), "countersign-motions-"));
const env = { HOME: scratch, XDG_CONFIG_HOME: scratch };
const home = () => `${gateway.product.origin}/t/${gateway.tenant.slug}`;
const cli = (...args: string[]) => runCli(args, env);

function fileOf(name: string, text: string): string {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

const PEOPLE = Array.from({ length: 2_000 }, (_, id) => ({ id, name: `<b>Person ${id}</b>` }));
const PAYOUT = `name: payout
title: Pay the first
trigger:
  webhook: {}
steps:
  - id: people
    run: bank_people
  - id: first
    each: "[7]"
    max: 1
    steps:
      - id: due
        if: item > 5
        then:
          - id: pay
            run: bank_pay
            with: { amount: = item }
output: = size(steps.people.body)
`;
const COUNT =
  "name: count\ntitle: Count\ntrigger: manual\nsteps:\n  - id: people\n    run: bank_people\noutput: = size(steps.people.body) / trigger.input.by\n";
let bank;

beforeAll(async () => {
  await gateway.tenant.admin.api("PUT", "/kits/motions", { enabled: true });
  bank = await gateway.bank("bank", { "/people": () => ({ body: PEOPLE }) });
  const login = startCli(["login", home(), "--no-browser"], env);
  const url = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr)?.[0], { timeout: 30_000 });
  await fetch(await new Browser().authorize(new URL(url), gateway.tenant.admin));
  expect(await login.exited).toBe(0);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

it("takes a motion from YAML with a mistake to a finished run, in the console", async () => {
  const { author, reviewer } = gateway.tenant;
  const page = await open(`${home()}/compose`);
  const approveShown = () => reviewer.decide(page.url().split("/").at(-1), "approve");
  await signInAs(page, author);
  await button(page, "Validate").click();
  await sees(page, "It is valid");
  const yaml = page.getByLabel("YAML");
  await yaml.fill(PAYOUT.replace("bank_people", "bank_peple"));
  await button(page, "Commit").click();
  await button(page, "Line 7").click();
  expect(await yaml.evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd))).toBe(
    "    run: bank_peple",
  );
  expect(await page.getByRole("list", { name: "Problems" }).innerText()).toContain("bank_people");
  expect(await accessibilityFaults(page)).toEqual([]);
  await yaml.fill(PAYOUT.replace("max: 1", "max: 9"));
  await button(page, "Commit").click();
  await follow(page, "Edit");
  await yaml.fill(PAYOUT);
  await button(page, "Commit").click();
  expect(await page.locator(".diff ins").innerText()).toContain("max: 1");
  const branch = page.getByRole("list", { name: "Each time" }).getByRole("list", { name: "Then" });
  await sees(branch, /bank_pay Consequential/);
  await sees(page, `${home()}/hooks/payout`);
  expect(await accessibilityFaults(page)).toEqual([]);

  await button(page, "Turn on version 2").click();
  await follow(page, "Open the request");
  await sees(page, "would run as");
  await sees(branch, /bank_pay Consequential/);
  expect(await page.getByRole("region", { name: "The definition" }).locator("pre").textContent()).toBe(PAYOUT);
  await approveShown();
  await page.reload();
  await button(page, "Run it now").click();
  await sees(page, "You ran this request");
  await follow(page, "payout");
  await button(page, "Run now").click();
  await button(page, "Run").click();
  await follow(page, "Open the request");
  await sees(page, "Version 2, step first[0].due.pay of this run");
  expect(bank.requestsTo("/payments")).toHaveLength(0);
  await approveShown();
  await follow(page, "this run");
  await sees(page.getByRole("region", { name: "Output" }), "2000");
  expect(bank.requestsTo("/payments").map(({ text }) => text)).toEqual(['{"amount":7}']);

  await page.getByText("Input and output").first().click();
  await sees(page, "<b>Person 0</b>");
  expect((await page.locator("main").innerText()).length).toBeLessThan(25_000);
  expect(JSON.parse(String(await downloadBy(page, "Download the whole output"))).body).toEqual(PEOPLE);
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.setViewportSize(PHONE.viewport);
  await follow(page, "The motion");
  await sees(branch, "bank_pay");
  expect(await overflowsSideways(page)).toBe(false);
  await button(page, "Turn off").click();
  await button(page.getByRole("dialog"), "Turn off").click();
  await button(page, "Turn on version 2").waitFor();
  await follow(page, "Motions");
  await sees(page.getByRole("row", { name: /Pay the first/ }), "Off");
});

it("commits, turns on and runs a motion from the command line, with its exit codes", async () => {
  const wrong = fileOf("wrong.yaml", COUNT.replace("bank_people", "bank_peple"));
  for (const refused of await Promise.all(["validate", "commit"].map((verb) => cli("motions", verb, wrong)))) {
    expect(refused.code).toBe(2);
    expect(refused.stdout).toMatch(/wrong\.yaml:6: .*bank_peple.* \(\S+\)\n {2}Try: .*bank_people/);
  }
  expect((await cli("motions", "commit", fileOf("count.yaml", COUNT))).stdout).toContain(
    "Committed version 1 of count",
  );
  const asked = await cli("motions", "enable", "count", "--json");
  expect(asked.code).toBe(4);
  await gateway.tenant.reviewer.decide(JSON.parse(asked.stdout).approvalId, "approve");
  expect((await cli("motions", "enable", "count")).stdout).toBe("Version 1 of count is on.\n");

  const [done, failed] = await Promise.all([
    cli("motions", "run", "count", "--input", '{"by":4}', "--wait", "--json"),
    cli("motions", "run", "count", "--wait"),
  ]);
  expect([done.code, JSON.parse(done.stdout).output, failed.code]).toEqual([0, 500, 1]);
  const { id } = JSON.parse(done.stdout);
  const [list, runs, run] = await Promise.all([
    cli("motions", "list"),
    cli("motions", "runs", "count"),
    cli("motions", "run-show", id),
    cli("motions", "show", "count", "--out", join(scratch, "back.yaml")),
  ]);
  expect(list.stdout).toMatch(/^count +on +1 of 1/m);
  expect(runs.stdout).toMatch(new RegExp(`^${id} .* done +manual`, "m"));
  expect(run.stdout).toMatch(/people +done +bank_people[^$]*Output\n {2}\| 500/);
  expect(readFileSync(join(scratch, "back.yaml"), "utf8")).toBe(COUNT);
  expect((await cli("motions", "disable", "count")).stdout).toBe("count is off.\n");
});

it("sets a model and a mapping from a file, and composes with it in both places", async () => {
  const drafting = (source: string) => [{ tool: "validate_motion", input: { source } }];
  const model = await startModel();
  onTestFinished(() => model.stop());
  const setUp = {
    mappings: { bank: { objects: { person: { find: { operation: "people" }, fields: { id: "id", name: "name" } } } } },
    model: { provider: "compatible", model: "scripted", baseUrl: model.baseUrl, apiKey: `\${env:MODEL_API_KEY}` },
  };
  const file = fileOf("set-up.yaml", stringify(setUp));
  const literal = fileOf("literal.yaml", stringify({ model: { ...setUp.model, apiKey: "key-7c1e" } }));
  const [unset, exposed] = await Promise.all([file, literal].map((one) => cli("config", "apply", one)));
  expect([unset.code, exposed.code]).toEqual([2, 2]);
  expect(unset.stderr).toContain("set the environment variable MODEL_API_KEY");
  expect(exposed.stderr).toContain("keep secrets out of the file");
  const applied = await runCli(["config", "apply", file], { ...env, MODEL_API_KEY: "key-7c1e" });
  expect(applied.stdout, applied.stderr).toMatch(/applied +mappings\.bank\napplied +model/);
  await cli("config", "export", file);
  expect(parse(readFileSync(file, "utf8"))).toMatchObject(setUp);
  expect((await cli("config", "apply", file)).stdout).toBe("Nothing to change.\n");

  const drafted = COUNT.replace("name: count", "name: drafted").replace("trigger.input.by", "2");
  model.script.push(...drafting(drafted));
  const composed = await cli("motions", "compose", "Count people", "--commit");
  expect([composed.code, composed.stdout], composed.stderr).toEqual([0, drafted]);
  expect(composed.stderr).toContain("Committed version 1 of drafted");

  const page = await open(`${home()}/settings/model`);
  await signInAs(page, gateway.tenant.admin);
  await button(page, "Change").click();
  await page.getByLabel("Model id").fill("second");
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(page, "Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await follow(page, "Motions", "Compose a motion");
  model.script.push(...drafting(drafted));
  await page.getByLabel("What should it do, and when?").fill("Count people");
  await page.getByLabel("YAML").fill("# Typed by hand");
  await button(page, "Compose").click();
  await sees(page, "It is valid");
  await sees(page, "You typed this, and it is not saved");
  expect(await page.getByRole("main").textContent()).toContain("# Typed by hand");
  expect(await page.getByRole("textbox", { name: "YAML" }).inputValue()).toBe(drafted);
  expect(await page.getByRole("list", { name: "Rounds" }).innerText()).toContain("validate");
  expect([model.requests.at(-1).model, model.received.at(-1).headers.authorization]).toEqual([
    "second",
    "Bearer key-7c1e",
  ]);

  const pruned = await cli("config", "apply", fileOf("empty.yaml", "mappings: {}\nmodel: null\n"), "--prune");
  expect(pruned.stdout).toMatch(/applied +model\napplied +mappings\.bank/);
  await button(page, "Compose").click();
  await sees(page.getByRole("alert"), /model/);
});

it("shows a reviewer a step that follows a lone carriage return, and none of another member's run data", async () => {
  const { author, reviewer } = gateway.tenant;
  const source = COUNT.replace(
    "output:",
    "# A remark\r  - { id: hidden, run: bank_pay, with: { amount: 1 } }\noutput:",
  );
  const { name, version } = (await author.api("POST", "/commands/commit_motion", { source })).body;
  const { reviewUrl } = (await author.api("POST", "/commands/enable_motion", { name, version })).body;
  const page = await open(reviewUrl);
  await signInAs(page, reviewer);
  const diagram = page.getByRole("list", { name: "The steps, in order" });
  expect(await diagram.innerText()).toMatch(/hidden\s+Run bank_pay\s+Consequential/);
  expect(await accessibilityFaults(page)).toEqual([]);
  await follow(page, "Motions", "Pay the first");
  await page.getByRole("table", { name: "Runs" }).getByRole("link").click();
  await sees(page, "who alone is shown its data");
  expect(await page.getByText("Input and output").count()).toBe(0);
});
