import { randomUUID } from "node:crypto";
import { generateKeyPair } from "jose";
import { afterAll, beforeAll, expect, it } from "vitest";
import { toolInputDigest } from "#core";
import { scripted, startStandInGateway } from "../support/product/stand-in-gateway.ts";

const ANN = randomUUID();
const INPUT = { path: "a.txt" };
let gateway;
let ann;
const approval = async (claims = {}, how?) => ({
  "countersign-approval": await gateway.sign(
    { server: "files", sub: ANN, tool: "write", input: toolInputDigest(INPUT), ...claims },
    how,
  ),
});
const writes = async () => (await ann.value("heard")).filter(({ params }) => params?.name === "write").length;

beforeAll(async () => {
  gateway = await startStandInGateway();
  const mcpServers = {
    files: scripted({ approvedOnly: ["write"] }),
    modern: scripted({ approvedOnly: ["confirm"], env: { REVISION: "2026-07-28" } }),
    misspelt: scripted({ approvedOnly: ["wirte"] }),
  };
  await gateway.connect({ mcpServers });
  ann = await gateway.client("files", ANN).initialized();
});
afterAll(() => gateway.stop());

it("runs an approved call once, even when it comes five times at once or newly signed", async () => {
  const [before, request] = [await writes(), randomUUID()];
  const headers = await approval({ request });
  const answers = await Promise.all([1, 2, 3, 4, 5].map(() => ann.call("write", INPUT, {}, headers)));
  answers.push(await ann.call("write", INPUT, {}, await approval({ request })));
  expect(answers.filter(({ reason }) => reason?.includes("has been used"))).toHaveLength(5);
  expect(await writes()).toBe(before + 1);
});

it.each([
  ["is for other input", { input: toolInputDigest({ path: "b.txt" }) }],
  ["is for another tool", { tool: "about" }],
  ["is for another process", { process: randomUUID() }],
  ["is for another process", { process: undefined }],
  ["is another member's", { sub: randomUUID() }],
  ["is another tenant's", { tenant: { id: randomUUID(), slug: "acme" } }],
  ["has the wrong aud", { server: "modern" }],
  ["has the wrong iss", { iss: "https://other.example" }],
  ["has expired", { exp: 1_000 }],
  ["lacks a claim", { exp: undefined }],
  ["lacks a claim", { approvers: [] }],
])("refuses a statement that %s", async (fault, claims) => {
  expect((await ann.call("write", INPUT, {}, await approval(claims))).reason).toContain(fault);
});

it("refuses no statement, another kind of token and another's signature", async () => {
  const { privateKey: key } = await generateKeyPair("ES256");
  expect((await ann.call("write", INPUT)).reason).toContain("has no approval");
  expect((await ann.call("write", INPUT, {}, await approval({}, { typ: "at+jwt" }))).reason).toContain("wrong typ");
  expect((await ann.call("write", INPUT, {}, await approval({}, { key }))).reason).toContain("not signed");
});

it("lets no other form of a call reach the tool", async () => {
  const before = await writes();
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write"}}';
  const forms = [
    `[${call}]`,
    `${call}\n${call}`,
    call.replace('"id":1,', ""),
    call.replace('"name"', '"name":"about","name"'),
    call.replace('"write"', '["write"]'),
    call.replace("write", "Write"),
    call.replace("tools/call", "Tools/Call"),
  ];
  for (const text of forms) expect((await ann.open({ text }).done).reason, text).toBeDefined();
  await ann.call("about", {}, { Name: "write", task: {} });
  expect((await ann.value("heard")).at(-2).params).toEqual({ name: "about", arguments: {} });
  expect(await writes()).toBe(before);
});

it("checks and forwards every digit of a long integer", async () => {
  const headers = await approval({ input: toolInputDigest({ id: 9007199254740993n }) });
  const text = (digits) =>
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":{"id":${digits}}}}`;
  expect((await ann.open({ text: text("9007199254740992"), headers }).done).reason).toContain("other input");
  expect((await ann.open({ text: text("9007199254740993"), headers }).done).value()).toContain(":9007199254740993}");
});

it("keeps an approval that reached no server", async () => {
  const headers = await approval();
  expect((await ann.call("write", INPUT, {}, { ...headers, "mcp-session-id": "gone" })).status).toBe(404);
  expect((await ann.call("write", INPUT, {}, headers)).status).toBe(200);
});

it("allows one more round for each question that the server asked", async () => {
  const headers = await approval({ server: "modern", tool: "confirm" });
  const round = (params) => gateway.client("modern", ANN).call("confirm", INPUT, params, headers);
  const answers = { requestState: "1", inputResponses: { sure: { action: "accept" } } };
  expect((await round(answers)).reason).toContain("did not ask");
  expect((await round({})).messages()[0].result.resultType).toBe("input_required");
  expect((await round({})).reason).toContain("did not ask");
  expect((await round(answers)).value()).toBe("confirmed");
  expect((await round(answers)).reason).toContain("has been used");
});

it("gates every tool while approvedOnly names one that the server lacks", async () => {
  const client = await gateway.client("misspelt", ANN).initialized();
  expect((await client.call("write", INPUT)).reason).toContain("a tool that the server lacks: wirte");
  expect((await client.call("write", INPUT, {}, await approval({ server: "misspelt" }))).status).toBe(200);
});
