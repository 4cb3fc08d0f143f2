import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it } from "vitest";
import { useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const run = (command, input = {}) => gateway.tenant.author.api("POST", `/commands/${command}`, input);
const stateOf = async (id) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;
let bank;
let amount = 0;

beforeAll(async () => {
  bank = await gateway.bank("bank", {}, { effects: { echo: "consequential" } });
});

/** Has a new payment approved, and calls it twice. */
async function pay(answer, provider = "bank", service = bank) {
  service.routes["/payments"] = answer;
  const input = { amount: ++amount };
  const id = await gateway.approved(`${provider}_pay`, input);
  const before = service.requests.length;
  const { body } = await run(`${provider}_pay`, input);
  await run(`${provider}_pay`, input);
  return { body, state: await stateOf(id), received: service.requests.length - before };
}

const cutAfter = (status) => (_, response) => {
  response.writeHead(status, { "content-type": "application/json", "content-length": "100" });
  response.write('{"ok":', () => response.destroy());
};

describe("an approved call over HTTP is sent once", () => {
  it.each([300, 301, 302, 307, 308])("and is unknown after a %i, which is not followed", async (status) => {
    const { body, ...outcome } = await pay(() => ({ status, headers: { location: "/payments/" } }));
    expect(outcome).toEqual({ state: "unknown", received: 1 });
    expect(body.detail).toMatch(new RegExp(`redirect \\(${status}\\).*An admin must correct`));
  });

  it.each([
    [303, "done"],
    [407, "failed"],
    [408, "unknown"],
    [421, "failed"],
    [425, "failed"],
    [429, "failed"],
    [503, "unknown"],
  ])("and after a %i is %s", async (status, state) => {
    const headers = { location: "/receipt", "retry-after": "0" };
    const outcome = await pay(() => ({ status, headers, body: { why: "nothing was done" } }));
    expect(outcome).toMatchObject({ state, received: 1 });
    if (state === "failed") expect(outcome.body.result).toMatchObject({ status, body: { why: "nothing was done" } });
  });

  it("and tells its caller when to ask again after a 429", async () => {
    const { body } = await pay(() => ({ status: 429, headers: { "retry-after": "17" } }));
    expect(body.result.retryAfter).toBe(17);
  });

  it("and is unknown when its connection is closed with no answer", async () => {
    expect(await pay((_, response) => void response.destroy())).toMatchObject({ state: "unknown", received: 1 });
  });

  it("also when it is a GET that an admin made consequential", async () => {
    bank.routes["/echo"] = () => ({ status: 302, headers: { location: "/echo?again" } });
    const id = await gateway.approved("bank_echo", {});
    for (const _ of [1, 2]) expect((await run("bank_echo")).body.code).toBe("outcome_unknown");
    expect([await stateOf(id), bank.requestsTo("/echo").length]).toEqual(["unknown", 1]);
  });

  it("and its status counts when its body is lost, unless the body could have said otherwise", async () => {
    expect(await pay(cutAfter(402))).toMatchObject({ state: "failed", received: 1, body: { result: { status: 402 } } });
    expect(await pay(cutAfter(200))).toMatchObject({ state: "unknown", received: 1 });
    const huge = { headers: { "content-encoding": "gzip" }, body: gzipSync(" ".repeat(9 * 2 ** 20)) };
    expect(await pay(() => huge)).toMatchObject({
      state: "done",
      received: 1,
      body: { status: 200, body: null, bodyLost: expect.stringContaining("8 MiB") },
    });
  });

  it("but comes back after a 401, which says that it was not applied", async () => {
    expect((await pay(() => ({ status: 401 }))).state).toBe("approved");
  });
});

it.each([
  [307, "outcome_unknown"],
  [421, "upstream_failed"],
  [429, "rate_limited"],
])("a write that needs no approval is sent once after a %i, and refused with %s", async (status, code) => {
  const answer = () => ({ status, headers: { location: "/elsewhere", "retry-after": "1" } });
  const service = await gateway.bank(`free${status}`, { "/echo": answer }, { effects: { echo: "write" } });
  expect((await run(`free${status}_echo`)).body.code).toBe(code);
  expect(service.requests).toHaveLength(1);
});

it("a write is not sent again when a connection that was kept alive is closed under it", async () => {
  const used = new WeakSet();
  let cut = 0;
  const closeIfUsed = (_, response) => {
    if (!used.has(response.socket)) return used.add(response.socket) && { body: {} };
    cut++;
    response.destroy();
  };
  const service = await gateway.bank("kept", { "/echo": closeIfUsed }, { effects: { echo: "write" } });
  let calls = 0;
  for (; cut === 0; calls++) await run("kept_echo");
  expect(service.requests).toHaveLength(calls);
});

describe("a failure that comes with a success's status", () => {
  const notOk = () => ({ body: { ok: false, error: "channel_not_found" } });

  it('fails a write when it is {"ok": false}, and is only data to a read', async () => {
    expect(await pay(notOk)).toMatchObject({ state: "failed", received: 1, body: { code: "upstream_failed" } });
    for (const status of [408, 499, 500]) expect((await pay(() => ({ ...notOk(), status }))).state).toBe("unknown");
    bank.routes["/people"] = notOk;
    expect((await run("bank_people")).status).toBe(200);
  });

  it("is whatever the provider's failedWhen says, in place of that", async () => {
    const failedWhen = "command.key == 'pay' && size(body.errors) > 0";
    const service = await gateway.bank("graph", {}, { failedWhen });
    const outcomeOf = async (answer) => (await pay(answer, "graph", service)).state;
    expect(await outcomeOf(() => ({ body: { errors: ["declined"] } }))).toBe("failed");
    expect(await outcomeOf(() => ({ status: 500, body: { errors: ["declined"] } }))).toBe("failed");
    expect(await outcomeOf(notOk)).toBe("done");
    await gateway.register("graph", { kind: "openapi", failedWhen: "false" });
    expect(await outcomeOf(cutAfter(200))).toBe("done");
    await gateway.register("graph", { kind: "openapi", failedWhen: null });
    expect(await outcomeOf(notOk)).toBe("failed");
  });

  it("can be named for an MCP server too", async () => {
    const upstream = await gateway.upstream({ tools: { post: { run: () => said('{"ok":false}') } } });
    await gateway.register("chat", { kind: "mcp", url: upstream.url, failedWhen: "body.ok == false" });
    const id = await gateway.approved("chat_post", {});
    expect(await (await gateway.tenant.author.host()).callTool({ name: "chat_post" })).toMatchObject({ isError: true });
    expect([await stateOf(id), upstream.calls("post").length]).toEqual(["failed", 1]);
  });

  it("is set only with a sound expression, and under dual control only with an approval", async () => {
    const { admin } = await gateway.product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
    const { kind, url } = await gateway.tenant.admin.get("/providers/bank");
    await gateway.register(
      "bank",
      { kind, baseUrl: url, spec: { openapi: "3.1.0", paths: {} }, failedWhen: "false" },
      admin,
    );
    const set = async (failedWhen) => (await admin.api("PATCH", "/providers/bank", { failedWhen })).body;
    for (const unsound of ["result.isError", "body.ok ==", "1"]) expect((await set(unsound)).field).toBe("failedWhen");
    await admin.api("PUT", "/dual-control", { enabled: true });
    for (const changed of ["true", null]) expect((await set(changed)).code).toBe("approval_required");
    expect((await set("false")).failedWhen).toBe("false");
  });
});
