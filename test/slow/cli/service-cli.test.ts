import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { parse, stringify } from "yaml";
import { Browser } from "../../support/members/browser.ts";
import { CLI, runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";
import { McpUpstream, said } from "../../support/upstreams/mcp-upstream.ts";
import { startIssuer, startProtectedServer } from "../../support/upstreams/protected-server.ts";
import { HOSTILE, shopSpec, useShop } from "../../support/upstreams/shop.ts";

const product = useProduct();
const shop = useShop();
const scratch = mkdtempSync(join(tmpdir(), "countersign-service-cli-"));
const file = join(scratch, "acme.yaml");
const env = { XDG_CONFIG_HOME: scratch };
const SECRET = "shop-key-5f1c9a";
let acme;
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const cli = (...args: string[]) => runCli(args, env);
const json = async (...args: string[]) => JSON.parse((await cli(...args, "--json")).stdout);
const sent = () => shop.requests.filter(({ method }) => method === "POST");

/** Runs a command that asks for one sign-in. */
async function attend(person, ...args: string[]) {
  const running = startCli([...args, "--no-browser"], env);
  const url = () => /http\S+\/authorize\?\S+(?=\n)/.exec(running.stderr)?.[0];
  await vi.waitUntil(() => url() || running.child.exitCode !== null, { timeout: 60_000 });
  if (url()) await fetch(await new Browser().authorize(new URL(url()), person));
  return { code: await running.exited, stdout: running.stdout, stderr: running.stderr };
}

/** Runs a line as a person who pasted it would. */
function paste(line: string) {
  const script = `countersign() { "$NODE" "$CLI" "$@"; }\n${line}`;
  return new Promise((resolve) =>
    execFile("/bin/sh", ["-c", script], { env: { ...env, NODE: process.execPath, CLI } }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

const setUp = () => ({
  groups: { finance: [acme.reviewer.email.toUpperCase()] },
  providers: {
    shop: {
      kind: "openapi",
      specFile: "shop.json",
      baseUrl: shop.url,
      effects: { shop_create_order: "write" },
      names: { shop_get_order: "shop_get_order" },
      pinned: ["shop_list_orders"],
      credential: { type: "header", name: "X-Api-Key", value: `\${env:SHOP_KEY}` },
      policy: {
        rules: [
          { name: "admins", who: "'admin' in member.roles", access: "allow" },
          {
            name: "order cap",
            commands: ["shop_create_order"],
            require: "!has(input.total) || input.total <= 500",
            suggest: { total: 500 },
          },
          { name: "not the first", commands: ["shop_get_order"], require: "input.id != 2" },
        ],
      },
    },
  },
  rules: { shop_refund_order: { approvers: { groups: ["finance"] }, expiresInSeconds: 3600 } },
  clientPolicy: { allowed: ["loopback", "cursor://"] },
});

function apply(config, flags: string[] = [], variables = {}) {
  writeFileSync(file, typeof config === "string" ? config : stringify(config));
  return runCli(["config", "apply", file, ...flags], { ...env, ...variables });
}

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  expect(await attend(acme.admin, "login", acme.admin.mcpUrl())).toMatchObject({ code: 0 });
  writeFileSync(join(scratch, "shop.json"), JSON.stringify(shopSpec()));
  expect(await apply(setUp(), [], { SHOP_KEY: SECRET })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/add +providers.shop .*secret from \$SHOP_KEY.*applied +rules.shop_refund_order/s),
  });
});

describe("commands", () => {
  it("finds and describes a command, whose examples run, and shows the service's words as text", async () => {
    const [found, described] = await Promise.all([
      json("commands", "search", "refund"),
      cli("commands", "describe", "shop_list_orders"),
    ]);
    expect(found.items[0]).toMatchObject({ name: "shop_refund_order", effect: "consequential" });
    expect(described.stdout).toMatch(
      /Effect +read.*--per-page <integer> +\(at most 50\).*--status <open\|endless>.*Result.*total +number/s,
    );
    const ran = await paste(/^ {2}(countersign run .*)$/m.exec(described.stdout)[1]);
    expect(ran).toMatchObject({ code: 0, stderr: expect.stringContaining("--all follows them") });
    expect(JSON.parse(ran.stdout)[0].customer.name).toBe(`Ada ${HOSTILE}`);
    for (const character of ["\u001b", "\u0007", "\u202e"])
      expect(described.stdout + ran.stdout).not.toContain(character);
  });

  it("turns flags into the input, and sends nothing on a dry run", async () => {
    const flags = [
      "--note",
      "007",
      "--gift-wrap",
      "--input.all=false",
      "--tags",
      "a",
      "--tags",
      "b",
      "--customer.age",
      "36",
    ];
    const input = { note: "007", giftWrap: true, all: false, total: 1.5, tags: ["a", "b"], customer: { age: 36 } };
    const call = ["run", "shop_create_order", ...flags, "--input", '{"total":1.5}'];
    expect(await json(...call, "--dry-run")).toMatchObject({
      input,
      needsApproval: false,
      request: { method: "POST" },
    });
    expect(sent()).toEqual([]);
    expect(await json(...call)).toEqual({ status: 200, body: { id: 99 } });
    expect(sent()).toMatchObject([{ body: input, headers: { "x-api-key": SECRET } }]);
  });

  it("refuses an input whose number would lose digits", async () => {
    const { code, stderr } = await cli(
      "run",
      "shop_create_order",
      "--input",
      '{"rate":1.00000000000000000001}',
      "--note",
      "x",
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining("rate has more digits")]);
  });

  it("follows pages, keeps the chosen fields, and says when it stopped early", async () => {
    const [whole, endless] = await Promise.all([
      cli("run", "shop_list_orders", "--all", "--fields", "total,id"),
      cli("run", "shop_list_orders", "--status", "endless", "--all", "--fields", "id", "--json"),
    ]);
    const rows = [1, 2, 3, 4, 5, 6].map((id) => `${id}0     ${id}\n`).join("");
    expect(whole).toEqual({ code: 0, stdout: `total  id\n${rows}`, stderr: "" });
    const { body, next } = JSON.parse(endless.stdout);
    expect([body.length, body.at(-1), next.page]).toEqual([200, { id: 200 }, 101]);
    expect(endless.stderr).toMatch(/cut short.*\nNext: countersign run shop_list_orders .*--page 101/);
  });

  const NOTE = `it's "$HOME" \\ * !`;
  it.concurrent.each([
    [["shop_create_order", "--note", NOTE, "--total", "900"], 1, "Rule: order cap", "--total 500"],
    [["shop_create_order", "--noet", `two\nlines${HOSTILE}`, "--dry-run"], 2, "Did you mean --note?", "--dry-run"],
    [
      ["shop_list_orders", "--per-page", "80", "--status", "OPEN"],
      2,
      "per_page: must be <= 50",
      "--per-page 50 --status open",
    ],
    [["shop_get_order"], 2, "id: is required", "run shop_get_order --id"],
    [["shop_get_order", "--id", "2"], 1, "Rule: not the first", "policy explain shop_get_order --id 2"],
    [["shop_list_order", "--page", "3"], 1, "There is no", "run shop_list_orders --page 3"],
    [["assemble_compliance_pack", "--period", "soon"], 2, "period", "assemble_compliance_pack"],
  ])("names what is wrong, and suggests a line that works in a shell (%#)", async (args, code, names, suggests) => {
    const refused = await cli("run", ...args);
    expect(refused).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(names) });
    const line = /^Try: (.*)$/m.exec(refused.stderr)?.[1];
    expect(line).toContain(suggests);
    expect(await paste(line)).toMatchObject({ code: 0 });
    if (args.includes(NOTE)) expect(sent().at(-1).body).toEqual({ note: NOTE, total: 500 });
  });

  it("explains another member's denial, and passes on a service's refusal", async () => {
    const [explained, missing] = await Promise.all([
      cli("policy", "explain", "shop_get_order", "--id", "3", "--as", acme.reviewer.email),
      cli("run", "shop_get_order", "--id", "404"),
    ]);
    expect(explained.stdout).toMatch(/^Denied: shop_get_order.*default deny +denies/s);
    expect(missing).toMatchObject({ code: 7, stderr: expect.stringContaining("No such order \\u001b[2J") });
  });

  it("prints an MCP tool's content as text", async () => {
    const inputSchema = { type: "object", properties: { json: { type: "string" } } };
    const upstream = await McpUpstream.start({
      tools: { echo: { inputSchema, run: ({ json }) => said(`${json}\u001b`) } },
    });
    onTestFinished(async () => {
      await acme.admin.api("DELETE", "/providers/wiki");
      await upstream.stop();
    });
    await acme.admin.api("PUT", "/providers/wiki", { kind: "mcp", url: upstream.url, effects: { "*": "read" } });
    expect(await cli("run", "wiki_echo", "--input.json", "hi")).toEqual({ code: 0, stdout: "hi\\u001b\n", stderr: "" });
  });

  it("waits for an approval, and has a reviewer resolve a lost outcome", async () => {
    const call = ["run", "shop_refund_order", "--id", "13", "--amount", "5"];
    const asked = await cli(...call, "--json");
    expect(asked.code).toBe(4);
    const { approvalId } = JSON.parse(asked.stdout);
    await acme.reviewer.decide(approvalId, "approve");
    expect(await cli(...call)).toMatchObject({ code: 8 });
    const finding = ["--outcome", "done", "--comment", "It is in the shop's log."];
    expect(await attend(acme.reviewer, "approvals", "resolve", approvalId, ...finding)).toMatchObject({ code: 0 });
    expect(await acme.admin.get(`/approvals/${approvalId}`)).toMatchObject({
      state: "done",
      resolution: { email: acme.reviewer.email },
    });
    const again = await cli("approvals", "ask-again", approvalId, "--reason", "A second refund is due.");
    expect(again.stdout).toMatch(new RegExp(`Already ran .* as request ${approvalId}.*A second refund is due`, "s"));
  });
});

describe("the set-up file", () => {
  it("exports no secret, and neither it nor the file that was written by hand changes anything", async () => {
    const exported = join(scratch, "out.yaml");
    const [{ files }, again] = await Promise.all([json("config", "export", exported), apply(setUp(), ["--prune"])]);
    expect(again).toEqual({ code: 0, stdout: "Nothing to change.\n", stderr: "" });
    const [text, spec] = files.map((path) => readFileSync(path, "utf8"));
    expect(text).not.toContain(SECRET);
    expect(JSON.parse(spec)).toEqual(JSON.parse(JSON.stringify(shopSpec())));
    expect(parse(text)).toMatchObject({
      groups: { finance: [acme.reviewer.email] },
      providers: { shop: { credential: { value: `\${env:PROVIDER_SHOP_SECRET}` } } },
      rules: { shop_refund_order: { expiresInSeconds: 3600 } },
      pack: { closing: ["Opportunities for improvement", "Decisions and improvements"] },
      dualControl: false,
    });
    writeFileSync(exported, `\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await json("config", "apply", exported, "--prune")).toEqual({ changes: [] });
  });

  it("names each fault by its line, and changes nothing", async () => {
    const start = `groups:\n  new: [nobody@acme.example]\n  fine: []\nproviders:\n  other:\n    kind: mcp\n    url: ${shop.url}\n`;
    const header = (value: string) => `    credential: { type: header, name: A, value: "${value}" }\n`;
    const policy = "    policy:\n      rules:\n        - { name: broken, who: 'member.roles ==' }\n";
    const unsound = await apply(`${start}${header(SECRET)}${policy}dualcontrol: true\n`);
    expect(unsound.code).toBe(2);
    expect(unsound.stderr).toMatch(
      /:8: providers.other.credential.value: keep secrets out.*\n.*:11: .*"broken".*\n.*:12: dualcontrol: there is no such key/,
    );
    expect(unsound.stderr).not.toContain(SECRET);
    const unknown = await apply(start + header(`\${env:UNSET}`));
    expect(unknown.stderr).toMatch(/:2: groups.new.0: nobody@acme.example is not a member.*\n.*:8: .*variable UNSET/);
    expect((await acme.admin.get("/groups")).items).toMatchObject([{ name: "finance" }]);
  });

  it("holds a new spec back until its diff is accepted, and keeps the stored secret", async () => {
    writeFileSync(join(scratch, "shop.json"), JSON.stringify(shopSpec("Refund an order, and close the account")));
    expect((await apply(setUp())).stdout).toContain("held back: countersign providers diff shop");
    const [listed, { stdout }] = await Promise.all([cli("providers", "list"), cli("providers", "diff", "shop")]);
    expect(listed.stdout).toMatch(/shop +openapi +4 +\w+ +held back/);
    expect(stdout).toMatch(/\| \+.*close the account/);
    expect(await paste(/^To accept it: (.*)$/m.exec(stdout)[1])).toMatchObject({ code: 0 });
    expect(await json("providers", "check", "shop")).toMatchObject({ changeDigest: null, health: { ok: true } });
    await acme.admin.api("POST", "/commands/shop_get_order", { id: 3 });
    expect(shop.requests.at(-1)).toMatchObject({ path: "/orders/3", headers: { "x-api-key": SECRET } });
  });

  it("carries how a service reports failure, which a flag sets too", async () => {
    expect((await json("providers", "set", "shop", "--failed-when", "has(body.error)")).failedWhen).toBe(
      "has(body.error)",
    );
    await cli("config", "export", file);
    const { providers } = parse(readFileSync(file, "utf8"));
    expect(providers.shop.failedWhen).toBe("has(body.error)");
    expect((await apply({ providers: { shop: { ...providers.shop, failedWhen: null } } })).code).toBe(0);
    expect((await acme.admin.get("/providers/shop")).failedWhen).toBeNull();
  });

  it("carries a service's keys and its paging, which a flag sets too", async () => {
    onTestFinished(() => acme.admin.api("DELETE", "/providers/keyed"));
    const keys = [{ in: "query", name: "key", value: "first" }];
    const { url } = await acme.admin.get("/providers/shop");
    const components = { securitySchemes: { k: { type: "apiKey", in: "header", name: "X-Key" } } };
    const spec = { openapi: "3.0.3", components, paths: { "/a": { get: { security: [{ k: [] }] } } } };
    await acme.admin.api("PUT", "/providers/keyed", {
      kind: "openapi",
      spec,
      baseUrl: url,
      credential: { type: "keys", keys },
    });
    expect((await cli("providers", "show", "keyed")).stdout).toContain("demands the header X-Key");
    const paging = { parameter: "from", next: "body.resume", more: "body.go" };
    expect((await json("providers", "set", "keyed", "--paging", "from=body.resume,body.go")).paging).toEqual(paging);
    await cli("config", "export", file);
    const { keyed } = parse(readFileSync(file, "utf8")).providers;
    expect(keyed).toMatchObject({ paging, credential: { keys: [{ value: `\${env:PROVIDER_KEYED_SECRET_1}` }] } });
    await apply({ providers: { keyed: { ...keyed, paging: null } } });
    expect((await acme.admin.get("/providers/keyed")).paging).toBeNull();
    const renamed = [{ in: "header", name: "X-Key", value: `\${env:SHOP_KEY}` }];
    await apply({ providers: { keyed: { ...keyed, credential: { type: "keys", keys: renamed } } } }, [], {
      SHOP_KEY: SECRET,
    });
    expect((await acme.admin.get("/providers/keyed")).credential.keys).toEqual([{ in: "header", name: "X-Key" }]);
  });

  it("carries what an admin chose of an OAuth credential, and nothing that was discovered", async () => {
    onTestFinished(() => acme.admin.api("DELETE", "/providers/crm"));
    const { url } = await startProtectedServer(await startIssuer());
    const credential = { type: "oauth", resource: "none", registration: "dynamic" };
    expect((await apply({ providers: { crm: { kind: "mcp", url, credential } } })).code).toBe(0);
    await cli("config", "export", file);
    expect(parse(readFileSync(file, "utf8")).providers.crm.credential).toEqual(credential);
  });

  it("carries an MCP server's protocol and that it is stateless, which flags set too", async () => {
    const upstream = await McpUpstream.start();
    onTestFinished(async () => {
      await acme.admin.api("DELETE", "/providers/wiki");
      await upstream.stop();
    });
    await acme.admin.api("PUT", "/providers/wiki", { kind: "mcp", url: upstream.url });
    expect((await json("providers", "set", "wiki", "--stateless")).stateless).toBe(true);
    expect((await json("providers", "set", "wiki", "--failed-when", "")).stateless).toBe(true);
    expect((await json("providers", "set", "wiki", "--protocol", "2026-07-28")).protocol).toBe("2026-07-28");
    await cli("config", "export", file);
    const { wiki } = parse(readFileSync(file, "utf8")).providers;
    expect(wiki).toMatchObject({ stateless: true, protocol: "2026-07-28" });
    await apply({ providers: { wiki: { ...wiki, protocol: null } } });
    expect((await acme.admin.get("/providers/wiki")).protocol).toBeNull();
    await apply({ providers: { wiki: { ...wiki, stateless: false } } });
    expect((await acme.admin.get("/providers/wiki")).stateless).toBe(false);
  });

  it("prunes only when asked, and reports what waits under dual control", async () => {
    await acme.admin.api("PUT", "/dual-control", { enabled: true });
    const config = { providers: {}, clientPolicy: { allowed: ["loopback"] }, dualControl: false };
    const outcomes = ({ stdout }) => JSON.parse(stdout).changes.map(({ key, status }) => `${key} ${status}`);
    expect(outcomes(await apply(config, ["--dry-run", "--prune", "--json"]))).toEqual([
      "clientPolicy planned",
      "providers.shop planned",
      "dualControl planned",
    ]);
    const dependent = {
      groups: { new: [acme.admin.email] },
      rules: { dual_control: { approvers: { groups: ["new"] } } },
    };
    const waiting = await apply({ ...config, ...dependent }, ["--json"]);
    expect([waiting.code, ...outcomes(waiting)]).toEqual([
      4,
      "groups.new awaits_approval",
      "rules.dual_control not_tried",
      "clientPolicy applied",
      "dualControl awaits_approval",
    ]);
    await acme.reviewer.decide(JSON.parse(waiting.stdout).changes[3].reviewUrl.split("/").at(-1), "approve");
    expect(outcomes(await apply(config, ["--prune", "--json"]))).toEqual([
      "providers.shop applied",
      "dualControl applied",
    ]);
    expect((await acme.admin.get("/providers")).items).toEqual([]);
  });
});
