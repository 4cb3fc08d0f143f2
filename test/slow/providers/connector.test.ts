import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { afterAll, beforeAll, expect, it } from "vitest";
import { requestBundle } from "../../support/compliance/small-bundle.ts";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { connectWithToken, MODERN, textOf } from "../../support/members/hosts.ts";
import { startConnector } from "../../support/product/connector.ts";
import { BANK, useGateway } from "../../support/product/gateway.ts";
import { SCRIPTED_STDIO, scripted } from "../../support/product/stand-in-gateway.ts";

const gateway = useGateway();
const folder = realpathSync(mkdtempSync(join(tmpdir(), "countersign-published-")));
const heardByEverything = join(folder, "heard");
const register = (server: string, settings) =>
  gateway.register(server, { kind: "mcp", connector: "office", server, ...settings });
const hosts = [];
let connector;
let bank;
let addingSlow;
/** The replica that does not have the link. */
let far;

beforeAll(async () => {
  const { script } = await findOutsideTools();
  bank = await gateway.service();
  writeFileSync(join(folder, "bank.json"), JSON.stringify(BANK));
  const mcpServers = {
    bank: { url: `${bank.url}/v1`, openapi: join(folder, "bank.json"), headers: { "x-api-key": "key-of-the-bank" } },
    modern: scripted({ env: { REVISION: MODERN }, approvedOnly: ["confirm"] }),
    slow: { command: "sh", args: ["-c", 'sleep 11; exec node "$0"', SCRIPTED_STDIO] },
    files: { command: "node", args: [script("mcp-server-filesystem"), folder], approvedOnly: ["write_file"] },
    memory: {
      ...{ command: "node", args: [script("mcp-server-memory")], perMember: true },
      env: { MEMORY_FILE_PATH: `${folder}/memory/\${member}.jsonl` },
    },
    everything: {
      command: "sh",
      args: ["-c", 'tee "$0" | node "$1" stdio', heardByEverything, script("mcp-server-everything")],
      env: { SERVICE_KEY: "kept-on-this-machine" },
    },
  };
  const { body } = await gateway.tenant.admin.api("POST", "/connectors", { name: "office" });
  const [near, other] = gateway.product.replicas;
  far = other.url;
  connector = await startConnector(near.url, body.token, { mcpServers, tenant: gateway.tenant.id });
  addingSlow = gateway.tenant.admin.api("PUT", "/providers/slow", { kind: "mcp", connector: "office", server: "slow" });
  await register("files", { effects: { write_file: "consequential", read_text_file: "read" } });
  await register("memory", { effects: { "*": "write" } });
  await register("everything", { effects: { "*": "write" } });
}, INSTALL_TIMEOUT_MS);

afterAll(async () => {
  await Promise.all(hosts.map((host) => host.close()));
  await connector?.stop();
  rmSync(folder, { recursive: true });
});

async function hostOf(person) {
  const host = await connectWithToken(person.mcpUrl(far), await person.hostToken());
  hosts.push(host);
  return (name: string, input = {}) => host.callTool({ name, arguments: input });
}

it("writes a file once it is approved, and not when an admin lowers the effect", async () => {
  const call = await hostOf(gateway.tenant.author);
  const input = { path: join(folder, "plan.txt"), content: "Approved words" };
  const id = await gateway.approved("files_write_file", input);
  expect(existsSync(input.path)).toBe(false);
  expect(textOf(await call("files_write_file", input))).toContain("Successfully wrote");
  expect(textOf(await call("files_read_text_file", { path: input.path }))).toContain("Approved words");
  expect((await requestBundle(gateway.tenant.auditor, id)).receipt.outcome).toBe("done");

  await register("files", { effects: { write_file: "write" } });
  expect(textOf(await call("files_write_file", { ...input, content: "Other words" }))).toContain("has no approval");
  expect(readFileSync(input.path, "utf8")).toBe("Approved words");
});

it("keeps two members' memories apart", async () => {
  const { author, admin } = gateway.tenant;
  const remember = (person, name) =>
    person.api("POST", "/commands/memory_create_entities", {
      entities: [{ name, entityType: "note", observations: [] }],
    });
  await Promise.all([remember(author, "Apple"), remember(admin, "Banana")]);
  const recalled = async (person) => textOf(await (await hostOf(person))("memory_read_graph")).match(/Apple|Banana/g);
  expect([await recalled(author), await recalled(admin)]).toEqual([["Apple"], ["Banana"]]);
});

it("passes on progress, questions, cancellation and change notices, and no secret", async () => {
  const { author } = gateway.tenant;
  const host = new Client({ name: "test-host", version: "1" }, { capabilities: { elicitation: {} } });
  host.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Ada" } }));
  const updated = [];
  host.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void updated.push(params.uri));
  const requestInit = { headers: { authorization: `Bearer ${await author.hostToken()}` } };
  await host.connect(new StreamableHTTPClientTransport(new URL(author.mcpUrl(far)), { requestInit }));
  hosts.push(host);
  const call = (name, input = {}, options?) =>
    host.callTool({ name: `everything_${name}`, arguments: input }, undefined, options);

  expect(textOf(await call("get-env"))).toContain('"SERVICE_KEY": "[secret]"');
  expect(textOf(await call("trigger-elicitation-request"))).toContain("Ada");

  const stop = new AbortController();
  const onprogress = ({ progress }) => progress === 2 && stop.abort("Enough");
  const long = call(
    "trigger-long-running-operation",
    { duration: 20, steps: 200 },
    { onprogress, signal: stop.signal },
  );
  await expect(long).rejects.toThrow("Enough");
  await expect.poll(() => readFileSync(heardByEverything, "utf8")).toContain("notifications/cancelled");

  const { uri } = (await host.listResources()).resources.find((resource) => resource.uri.includes("everything"));
  await host.subscribeResource({ uri });
  await expect.poll(() => readFileSync(heardByEverything, "utf8")).toContain("resources/subscribe");
  await call("toggle-subscriber-updates");
  await expect.poll(() => updated).toContain(uri);
});

it("takes an approved call through the question of a 2026 server", async () => {
  await register("modern", {});
  await gateway.approved("modern_confirm", {});
  expect(textOf(await (await hostOf(gateway.tenant.author))("modern_confirm"))).toContain("confirmed");
});

it("calls a private OpenAPI service with the file's key", async () => {
  await register("bank", { kind: "openapi" });
  const id = await gateway.approved("bank_pay", { amount: 5 });
  await (await hostOf(gateway.tenant.author))("bank_pay", { amount: 5 });
  expect(bank.requests).toMatchObject([
    { method: "POST", path: "/v1/payments", headers: { "x-api-key": "key-of-the-bank" } },
  ]);
  expect((await requestBundle(gateway.tenant.auditor, id)).text).not.toContain("key-of-the-bank");
});

it("adds a server that takes longer to start than any other may take to answer", async () => {
  expect((await addingSlow).status).toBe(200);
});
