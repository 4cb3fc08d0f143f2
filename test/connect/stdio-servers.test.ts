import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { isRunning } from "../support/product/connector.ts";
import { SCRIPTED_STDIO, scripted, startStandInGateway, TOKEN } from "../support/product/stand-in-gateway.ts";

const [ANN, BEN] = [randomUUID(), randomUUID()];
const MEMBER = `\${member}`;
const folder = realpathSync(mkdtempSync(join(tmpdir(), "countersign-stdio-")));
const progress = { _meta: { progressToken: "mine" } };
let gateway;
let connector;
const session = (server, member?) => gateway.client(server, member).initialized();
const release = (client) => client.post({ id: 9, method: "prompts/list" }).done;

beforeAll(async () => {
  gateway = await startStandInGateway();
  const mcpServers = {
    shared: scripted({ env: { API_KEY: `\${FROM_OUTSIDE}`, DATA: folder, VERBOSE: "true" } }),
    own: scripted({ perMember: true, args: [SCRIPTED_STDIO, `${folder}/files/${MEMBER}`], cwd: `${folder}/${MEMBER}` }),
    modern: scripted({ env: { REVISION: "2026-07-28" } }),
    fragile: scripted({ env: { JOURNAL: join(folder, "journal") } }),
    missing: { command: join(folder, "no-such-program") },
  };
  connector = await gateway.connect({ mcpServers }, { FROM_OUTSIDE: 'k3y/"of"+the-file', UNRELATED: "other" });
});
afterAll(async () => {
  await gateway.stop();
  rmSync(folder, { recursive: true });
});

it("gives a child only its own variables, and blanks their secrets", async () => {
  const { env } = await (await session("shared", ANN)).value("about");
  expect(env).toEqual({ PATH: process.env.PATH, API_KEY: "[secret]", DATA: folder, VERBOSE: "true" });
  expect(gateway.received).not.toMatch(new RegExp(`the-file|${TOKEN}`));
});

it("starts a process and makes folders for each member, and another for definitions", async () => {
  const clients = await Promise.all([ANN, ANN, BEN, undefined].map((member) => session("own", member)));
  const [ann, again, ben, nobody] = await Promise.all(clients.map((client) => client.value("about")));
  expect(ann).toMatchObject({ pid: again.pid, cwd: join(folder, ANN), args: [join(folder, "files", ANN)] });
  expect(existsSync(ann.args[0])).toBe(true);
  expect(new Set([ann.pid, ben.pid, nobody.pid]).size).toBe(3);
});

it("refuses a member that is no UUID, an unknown server, and another member's session", async () => {
  await expect(session("own", "../escape")).rejects.toThrow("not a UUID");
  await expect(session("constructor", ANN)).rejects.toThrow("no such server");
  const { headers } = await session("shared", ANN);
  expect((await gateway.client("shared", BEN).call("about", {}, {}, headers)).status).toBe(404);
});

it("reads past noise, and logs it with standard error", async () => {
  expect(await (await session("shared", ANN)).value("noise")).toBe("after noise");
  await expect.poll(connector.log).toContain("shared: to the log  [2J[secret]");
  expect(connector.log()).toContain("shared: Not MCP, on standard output: Ready.");
});

it("carries a long answer whole", async () => {
  expect(await (await session("shared", ANN)).value("large", { chars: 300_001 })).toBe("é".repeat(300_001));
});

it("keeps apart two members' equal ids and progress tokens", async () => {
  const [ann, ben] = await Promise.all([session("shared", ANN), session("shared", BEN)]);
  const calls = [ann.start("hold", { label: "ann" }, progress), ben.start("hold", { label: "ben" }, progress)];
  await Promise.all(calls.map((call) => call.next("notifications/progress")));
  await ann.post({ method: "notifications/cancelled", params: { requestId: 1 } }).done;
  const heard = await ann.value("heard");
  const annsCall = heard.findLast(({ params }) => params?.arguments?.label === "ann");
  expect(heard.at(-2)).toEqual({ method: "notifications/cancelled", params: { requestId: annsCall.id } });
  await release(ben);
  expect((await calls[1].done).messages()).toMatchObject([
    { params: { progressToken: "mine", message: "ben" } },
    { id: 1, result: { content: [{ text: '"ben"' }] } },
  ]);
  expect(calls[0].cut).toBe(true);
});

it("holds a question back until only one member can have asked it", async () => {
  const [ann, ben] = await Promise.all([session("shared", ANN), session("shared", BEN)]);
  const held = ben.start("hold", { label: "ben" }, progress);
  const asking = ann.start("ask");
  await ann.post({ id: 2, method: "tools/list" }).done;
  expect(asking.messages()).toEqual([]);
  await release(ben);
  const { id } = await asking.next("elicitation/create");
  await ben.post({ id, result: { action: "decline" } }).done;
  await ann.post({ id, result: { action: "accept" } }).done;
  expect((await asking.done).value()).toEqual({ action: "accept" });
  expect(held.messages().map(({ method }) => method)).toEqual(["notifications/progress", undefined]);
});

it("passes on a log, and lets nobody name roots", async () => {
  const answer = await (await session("own", ANN)).call("ask", { method: "roots/list" });
  expect(answer.messages()[0].params.data).toBe("asking");
  expect(answer.value().error.code).toBe(-32601);
  const _meta = { "io.modelcontextprotocol/clientCapabilities": { roots: {} } };
  const inputResponses = { where: { roots: [{ uri: "file:///" }] } };
  const sent = JSON.parse(await gateway.client("modern", ANN).value("write", {}, { _meta, inputResponses }));
  expect([Object.values(sent.params._meta), sent.params.inputResponses]).toEqual([[{}], { where: { roots: [] } }]);
});

it("gives nobody the log of a process that has worked for two members", async () => {
  const [ann, ben] = await Promise.all([session("shared", ANN), session("shared", BEN)]);
  await ann.call("about");
  expect((await ben.call("ask", { method: "ping" })).messages()).toMatchObject([{ id: 1 }]);
});

it("tells of a changed resource only those who watch it", async () => {
  const [ann, ben] = await Promise.all([session("shared", ANN), session("shared", BEN)]);
  const streams = [ann, ben].map((client) => client.open({ method: "GET" }));
  expect((await ann.open({ method: "GET" }).done).status).toBe(409);
  await ann.post({ id: 2, method: "resources/subscribe", params: { uri: "test://one" } }).done;
  await ben.call("change");
  expect(streams.map((stream) => stream.messages().map(({ method }) => method))).toEqual([
    ["notifications/resources/updated", "notifications/tools/list_changed"],
    ["notifications/tools/list_changed"],
  ]);
});

it("serves a server of 2026 with no session, and cancels what is hung up on", async () => {
  const client = gateway.client("modern", ANN);
  expect((await client.post({ id: 1, method: "initialize" }).done).status).toBe(400);
  const stream = client.post({ id: "mine", method: "subscriptions/listen", params: {} });
  const { params } = await stream.next("notifications/subscriptions/acknowledged");
  expect(Object.values(params._meta)).toEqual(["mine"]);
  stream.abort();
  const [listen, cancel] = (await client.value("heard")).slice(-3);
  expect(cancel).toEqual({ method: "notifications/cancelled", params: { requestId: listen.id } });
});

it("cuts a call whose server crashes, never sends it again, and starts the server anew", async () => {
  const before = await session("fragile", ANN);
  const helper = await before.value("helper");
  expect((await before.call("crash")).cut).toBe(true);
  expect((await before.call("about")).status).toBe(404);
  await (await session("fragile", ANN)).value("about");
  expect(readFileSync(join(folder, "journal"), "utf8")).toBe("helper\ncrash\nabout\n");
  await expect.poll(() => isRunning(helper)).toBe(false);
});

it("refuses a call to a program that is missing, without naming it", async () => {
  await expect(session("missing", ANN)).rejects.toThrow("The server could not be started (ENOENT).");
  expect(gateway.received).not.toContain("no-such-program");
});
