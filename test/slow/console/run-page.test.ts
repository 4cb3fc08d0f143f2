// biome-ignore-all lint/suspicious/noThenProperty: a branch's steps are under `then`
import { beforeAll, expect, it } from "vitest";
import { accessibilityFaults, PHONE, signInAs, useConsole } from "../../support/members/console.ts";
import { motionsOf } from "../../support/motions/motions.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { said } from "../../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const open = useConsole();
const { command, enable, start, reaches } = motionsOf(gateway);
const statesOf = ({ outline }) => outline.map(({ path, state }) => `${path} ${state}`);
const noteOf = ({ outline }, path: string) => outline.find((step) => step.path === path).note;
const ROWS = [{ id: 1 }, { id: 2 }, { id: 3 }];
const policy = { rules: [{ name: "two", access: "allow", maxRows: 2 }] };

beforeAll(async () => {
  await gateway.tenant.admin.api("PUT", "/kits/motions", { enabled: true });
  await gateway.bank("bank", { "/people": () => ({ body: ROWS }) }, { policy });
  await enable({
    name: "pay",
    steps: [
      { id: "people", run: "bank_people" },
      {
        id: "loop",
        each: "trigger.input.items",
        max: 3,
        steps: [
          {
            id: "large",
            if: "item.amount > 5",
            then: [{ id: "pay", run: "bank_pay", with: { amount: "= item.amount" } }],
            else: [{ id: "echo", run: "bank_echo", with: {} }],
          },
        ],
      },
      { id: "last", run: "bank_people", with: { fields: "= trigger.input.fields" } },
    ],
  });
});

it("lists loops, branches and the steps that did not run, and notes a list that policy cut", async () => {
  const run = await reaches(await start("pay", { items: [{ amount: 1 }, { amount: 2 }], fields: "id" }), "done");
  expect(statesOf(run)).toEqual([
    "people done",
    "loop done",
    "loop[0].large done",
    "loop[0].large.echo done",
    "loop[1].large done",
    "loop[1].large.pay not_run",
    "loop[1].large.echo done",
    "last done",
  ]);
  expect(["people", "loop", "loop[1].large"].map((path) => noteOf(run, path))).toEqual([
    'A list was cut to 2 rows by the rule "two".',
    "Its steps began for 2 items.",
    "Its condition was false.",
  ]);
  expect(noteOf(await gateway.tenant.auditor.get(`/runs/${run.id}`), "people")).toBe("It read only a part of a list.");
});

it("lists the step whose expression failed, and tells only the author why", async () => {
  const inLoop = await reaches(await start("pay", { items: [{ amount: 1 }, {}] }), "failed");
  expect(statesOf(inLoop).slice(1)).toEqual([
    "loop failed",
    "loop[0].large done",
    "loop[0].large.echo done",
    "loop[1].large failed",
    "loop[1].large.pay not_run",
    "loop[1].large.echo not_run",
    "last not_run",
  ]);
  expect(noteOf(inLoop, "loop[1].large")).toContain("An expression failed");
  const seen = await gateway.tenant.auditor.get(`/runs/${inLoop.id}`);
  expect([statesOf(seen), noteOf(seen, "loop[1].large")]).toEqual([statesOf(inLoop), null]);

  expect(statesOf(await reaches(await start("pay", { items: [] }), "failed")).slice(1)).toEqual([
    "loop done",
    "loop[].large not_run",
    "loop[].large.pay not_run",
    "loop[].large.echo not_run",
    "last failed",
  ]);
});

it("notes an MCP server's list that policy cut, and does not take it for the whole", async () => {
  const list = { inputSchema: { type: "object" }, run: () => ({ ...said("rows"), structuredContent: { rows: ROWS } }) };
  const { url } = await gateway.upstream({ tools: { list } });
  await gateway.register("wiki", { kind: "mcp", url, effects: { list: "read" }, policy });
  await enable({ name: "read", steps: [{ id: "some", run: "wiki_list" }] });
  expect(noteOf(await reaches(await start("read"), "done"), "some")).toContain("cut to 2 rows");
});

it("shows a waiting step as cancelled once its run is", async () => {
  const { author, slug } = gateway.tenant;
  const { id } = await reaches(await start("pay", { items: [{ amount: 9 }] }), "waiting");
  const page = await open(`${gateway.product.origin}/t/${slug}/runs/${id}`, PHONE);
  await signInAs(page, author);
  const badges = () => page.locator(".run-steps .badge").allInnerTexts();
  await expect.poll(badges).toEqual(["Done", "Waiting", "Waiting", "Waiting", "Not run", "To come"]);

  await command("disable_motion", { name: "pay" });
  await page.reload();
  await expect.poll(badges).toEqual(["Done", "Cancelled", "Cancelled", "Cancelled", "Not run", "Not run"]);
  expect((await author.get(`/runs/${id}`)).steps.at(-1).state).toBe("cancelled");
  expect(await accessibilityFaults(page)).toEqual([]);
});

it("lets the author try a failed run again, and another author take the motion over", async () => {
  const { author, reviewer2, slug } = gateway.tenant;
  const home = `${gateway.product.origin}/t/${slug}`;
  let status = 200;
  await gateway.bank("flaky", { "/echo": () => ({ status, body: {} }) });
  await enable({ name: "flaky", steps: [{ id: "echo", run: "flaky_echo" }] });
  status = 404;
  const { id } = await reaches(await start("flaky"), "failed");
  status = 200;
  const page = await open(`${home}/runs/${id}`);
  await signInAs(page, author);
  const press = async (on, name, confirm) => {
    await on.getByRole("button", { name }).click();
    await on.getByRole("dialog").getByRole("button", { name: confirm }).click();
  };
  await press(page, "Try again", "Try again");
  await expect.poll(() => page.locator(".run-steps .badge").allInnerTexts()).toEqual(["Done"]);

  const other = await open(`${home}/motions/flaky`);
  await signInAs(other, reviewer2);
  await press(other, "Take over", "Commit as mine");
  await other.getByRole("button", { name: "Turn on version 2" }).click();
  await other.getByRole("link", { name: "Open the request" }).click();
  await other.getByText("It takes over another author's version 1").waitFor();
});
