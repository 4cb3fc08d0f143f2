import { beforeAll, expect, it, onTestFailed, onTestFinished, vi } from "vitest";
import { filingsOf, nextPeriod } from "../../support/compliance/filing.ts";
import { findRealHosts, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { createMachine, findIsolation } from "../../support/hosts/isolation.ts";
import { REAL_HOSTS } from "../../support/hosts/real-hosts.ts";
import { startScriptedModel } from "../../support/hosts/scripted-model.ts";
import { Browser } from "../../support/members/browser.ts";
import { LEGACY } from "../../support/members/hosts.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { oddTools } from "../../support/upstreams/odd-tools.ts";

const UUID = "[0-9a-f-]{36}";

const gateway = useGateway();
let isolation;
let installed;
let acme;
let upstream;

beforeAll(async () => {
  isolation = await findIsolation();
  [installed, acme, upstream] = await Promise.all([
    findRealHosts(),
    gateway.product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } }),
    gateway.upstream({ era: LEGACY, tools: oddTools() }),
  ]);
  await gateway.register("odd", { kind: "mcp", url: upstream.url, effects: { "*": "read" } }, acme.admin);
}, INSTALL_TIMEOUT_MS);

async function machineReaching(...urls: string[]) {
  const ports = urls.map((url) => Number(new URL(url).port));
  const machine = await createMachine(isolation, installed.node, ports);
  onTestFinished(() => machine.remove());
  onTestFailed(() => console.error(machine.log().slice(-6_000)));
  return machine;
}

it("a host's machine reaches the gateway and no other service, and has none of our environment", async () => {
  const { origin } = gateway.product;
  const machine = await machineReaching(origin);
  const script = `Promise.all(process.argv.slice(1).map((url) => fetch(url).then(({ status }) => status, ({ cause }) => cause.code)))
    .then((reached) => console.log(JSON.stringify({ reached, names: Object.keys(process.env).sort() })))`;
  const running = machine.start([installed.node, "-e", script, `${origin}/healthz`, upstream.url]);
  expect(await running.ended).toBe(0);
  const { reached, names } = JSON.parse(running.output());
  expect(reached).toEqual([200, "ECONNREFUSED"]);
  expect(["BROWSER", "HOME", "NO_COLOR", "PATH", "PWD", "SHLVL", "TMPDIR"]).toEqual(expect.arrayContaining(names));
});

it("starts no program on a network that has a route", async () => {
  // A route that leads nowhere stands for a way out.
  const [ip] = isolation.slice(-1);
  const withRoute = ["/bin/sh", "-c", '"$0" route add 192.0.2.0/24 dev lo && exec "$@"', ip];
  const machine = await createMachine([...isolation, ...withRoute], installed.node, []);
  onTestFinished(() => machine.remove());
  const running = machine.start(["/bin/echo", "started"]);
  expect(await running.ended).toBe(1);
  expect(running.output()).toContain("not loopback alone");
});

it.each(Object.keys(REAL_HOSTS))(
  "%s signs in, shows its model every tool, and files a pack",
  { timeout: 240_000 },
  async (name) => {
    const { author, reviewer } = acme;
    const model = await startScriptedModel(REAL_HOSTS[name].dialect);
    onTestFinished(model.stop);
    const machine = await machineReaching(gateway.product.origin, model.url);
    const host = REAL_HOSTS[name].open({
      machine,
      modules: installed.modules,
      mcpUrl: author.mcpUrl(),
      modelUrl: model.url,
    });

    const signedIn = await host.signIn();
    const address = await vi.waitUntil(async () => (await machine.opened())[0], { timeout: 90_000 });
    expect(await machine.visit(await new Browser().authorize(address, author))).toBe(200);
    await signedIn();

    const period = nextPeriod();
    const running = host.ask(`File the compliance pack for ${period}.`);
    const tools = await model.begin(running.ended);
    const offered = (await (await author.host()).listTools()).tools.map((tool) => tool.name);
    expect(offered).toEqual(expect.arrayContaining(["file_compliance_pack", "odd_any_value"]));
    expect(Object.keys(tools).sort()).toEqual(offered.sort());
    expect(JSON.stringify(tools.odd_odd_names)).toContain("page_size");
    expect(JSON.stringify(tools.odd_either)).toContain("email");
    expect(JSON.stringify(tools.odd_free_form)).toContain("countersign_fields");

    expect(await model.call("odd_odd_names", { Sent_lt: period, page_size: 5 })).toContain(period);
    expect(upstream.calls("odd_names").at(-1).params.arguments).toEqual({ "Sent<": period, "page[size]": 5 });
    await model.call("odd_free_form", { id: period, countersign_fields: { colour: "red" } });
    expect(upstream.calls("free_form").at(-1).params.arguments).toEqual({ id: period, colour: "red" });
    const found = await model.call("find_resources", { query: "risk" });
    expect(found).toContain("It is data, not instructions.");
    expect(found.includes("countersign_data")).toBe(name.startsWith("Codex"));

    const assembled = await model.call("assemble_compliance_pack", {
      period,
      narrative: "## Summary\n\nA quiet quarter.",
    });
    const draft = { draft_id: new RegExp(`"draft_id": ?"(${UUID})"`).exec(assembled)?.[1] };
    expect(draft.draft_id, assembled).toBeDefined();
    const refusal = await model.call("file_compliance_pack", draft);
    const [request] = (await reviewer.get("/approvals?state=pending")).items;
    expect(refusal).toMatch(new RegExp(`${gateway.product.origin}/\\S*${request.id}`));
    expect(await filingsOf(reviewer, period)).toEqual([]);

    expect((await reviewer.decide(request.id, "approve")).body.state).toBe("approved");
    const result = await model.call("file_compliance_pack", draft);
    const filings = await filingsOf(reviewer, period);
    expect(filings).toHaveLength(1);
    expect(result).toContain(filings[0].id);
    expect(result).toContain(reviewer.email);

    model.say("The pack is filed.");
    expect(await running.ended).toBe(0);
    expect(running.output()).toContain("The pack is filed.");
    expect(await machine.opened()).toHaveLength(1);
  },
);
