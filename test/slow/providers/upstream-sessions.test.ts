import { EmptyResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it } from "vitest";
import { requestBundle } from "../../support/compliance/small-bundle.ts";
import { accessibilityFaults, sees, signInAs, useConsole } from "../../support/members/console.ts";
import { LEGACY, MODERN } from "../../support/members/hosts.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { SSE, said } from "../../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const { product } = gateway;
const open = useConsole();
let servers = 0;

const view = (id: string) => gateway.tenant.reviewer.get(`/approvals/${id}`);
const approve = (id: string) => gateway.tenant.reviewer.decide(id, "approve");

/** A server on which `use` chooses a database for the session, and `clear` empties the chosen one. */
async function databases({ era = LEGACY, forgotten = 404 } = {}, settings = {}) {
  const name = `db${++servers}`;
  const cleared = [];
  const held = { arrived: 0, until: undefined };
  const hold = () => ++held.arrived && held.until;
  const tools = {
    use: {
      run({ database }, { session = {} }) {
        if (database === "missing") return { ...said("No such database"), isError: true };
        return said(Object.assign(session, { database }).database);
      },
    },
    touch: {
      inputSchema: { type: "object", properties: { code: { type: "string", format: "password" } } },
      run: () => said("touched"),
    },
    current: {
      async run({ slow }, { session }) {
        if (slow) await hold();
        return said(session.database ?? "production");
      },
    },
    clear: {
      async run({ slow, ask }, { session = {}, server }) {
        if (slow) await hold();
        // Without a related request, the SDK asks down the session's own stream.
        const roots = ask && (await server.request({ method: "roots/list" }, EmptyResultSchema.loose()));
        cleared.push(session.database ?? "production");
        return said(JSON.stringify(roots ?? "cleared"));
      },
    },
  };
  const upstream = await gateway.upstream({ era, forgotten, tools });
  const effects = { use: "write", touch: "write", current: "read" };
  await gateway.register(name, { kind: "mcp", url: upstream.url, effects, ...settings });
  const run = (tool: string, input = {}, replica = product.replicas[0], person = gateway.tenant.author) =>
    person.api("POST", `/commands/${name}_${tool}`, input, { base: replica.url });
  const ofProvider = "provider_id = (select id from tenant.providers where tenant_id = $1 and name = $2)";
  return {
    ...{ name, upstream, cleared, held, run },
    async ask(input = {}, replica = product.replicas[1]) {
      const { body } = await run("clear", input, replica);
      expect(body.code, JSON.stringify(body)).toBe("approval_required");
      return body.approvalId;
    },
    /** Makes the session look unused for an hour, and its job due. */
    async age() {
      const [{ key }] = await gateway.sql(
        `update tenant.upstream_sessions set used_at = now() - interval '1 hour', due_at = now() - interval '1 second'
         where ${ofProvider} returning provider_id || ' ' || member_id as key`,
        [name],
      );
      await product.sql(
        `select graphile_worker.add_job('tend_upstream_session', json_build_object('tenantId', $1::text, 'id', $2::text))`,
        [gateway.tenant.id, key],
      );
    },
    stored: () => gateway.sql(`select * from tenant.upstream_sessions where ${ofProvider}`, [name]),
  };
}

describe.each([LEGACY, SSE])("with a %s server", (era) => {
  it("an approved call runs in the session that it was asked in, on any replica", async () => {
    const { name, run, ask, cleared, stored, upstream } = await databases({ era });
    await run("use", { database: "staging" });
    await run("use", { database: "missing" }, product.replicas[1]);
    const id = await ask({ ask: true });
    expect((await view(id)).subject.session).toMatchObject({
      writeCount: 2,
      writes: [
        { command: `${name}_use`, input: { database: "staging" }, outcome: "done" },
        { command: `${name}_use`, input: { database: "missing" }, outcome: "failed" },
      ],
    });
    await approve(id);
    expect((await run("clear", { ask: true }, product.replicas[1])).status).toBe(200);
    expect(cleared).toEqual(["staging"]);
    for (const serverId of upstream.sessions.keys())
      expect(JSON.stringify([await stored(), await view(id)])).not.toContain(serverId);
  });

  it.each([404, 400])("a call is refused once its session is forgotten, as %s says", async (forgotten) => {
    const { run, ask, upstream, cleared } = await databases({ era, forgotten });
    await run("use", { database: "staging" });
    const id = await ask();
    await approve(id);
    upstream.sessions.clear();
    const { status, body } = await run("clear", {}, product.replicas[1]);
    expect([status, body.code, upstream.calls("clear").length]).toEqual([409, "session_lost", 0]);
    expect(await view(id)).toMatchObject({ state: "void", reason: expect.stringContaining("session with the server") });

    await run("use", { database: "staging" });
    await approve(await ask());
    await run("clear");
    expect(cleared).toEqual(["staging"]);
  });

  it("a call runs in a new session if the lost one had only reads", async () => {
    const { run, ask, upstream, cleared } = await databases({ era, forgotten: 400 });
    await run("current");
    await approve(await ask());
    upstream.sessions.clear();
    expect([(await run("clear")).status, cleared]).toEqual([200, ["production"]]);
  });

  it("a write that overlaps a read is made in the member's own session", async () => {
    const { run, ask, cleared, held } = await databases({ era });
    let release;
    held.until = new Promise((resolve) => (release = resolve));
    const reading = run("current", { slow: true });
    await expect.poll(() => held.arrived).toBe(1);
    await run("use", { database: "staging" });
    await approve(await ask());
    await run("clear");
    release();
    await reading;
    expect(cleared).toEqual(["staging"]);
  });
});

it("keeps a session through a restart of ours, which over the transport of 2024 ends it", async () => {
  const [kept, lost] = [await databases(), await databases({ era: SSE })];
  const replica = await product.addReplica();
  for (const { run, ask } of [kept, lost]) {
    await run("use", { database: "staging" }, replica);
    await approve(await ask({}, replica));
  }
  await replica.stop();
  expect(JSON.stringify((await kept.run("current")).body)).toContain("staging");
  expect([(await kept.run("clear")).status, kept.cleared]).toEqual([200, ["staging"]]);
  expect([(await lost.run("clear")).body.code, lost.cleared]).toEqual(["session_lost", []]);
});

it("pings an idle session while a request is open, and ends it when none is", async () => {
  const { run, ask, age, upstream, cleared } = await databases();
  await run("use", { database: "staging" });
  const serverId = upstream.calls("use")[0].headers["mcp-session-id"];
  await approve(await ask());
  upstream.received.length = 0;
  await age();
  const pings = () => upstream.received.filter(({ method }) => method === "ping");
  await expect.poll(() => pings().map(({ headers }) => headers["mcp-session-id"])).toContain(serverId);
  await run("clear");
  expect(cleared).toEqual(["staging"]);
  await age();
  await expect.poll(() => upstream.sessions.has(serverId)).toBe(false);
});

it("voids a member's requests when they make a later write, and not when they read or another member writes", async () => {
  const { name, run, ask, cleared } = await databases();
  await run("use", { database: "staging" });
  const id = await ask();
  await approve(id);
  await run("current");
  await run("use", { database: "other" }, undefined, gateway.tenant.reviewer2);
  expect((await view(id)).state).toBe("approved");
  await run("use", { database: "production" }, product.replicas[1]);
  expect(await view(id)).toMatchObject({ state: "void", reason: expect.stringContaining(`${name}_use`) });
  expect([await ask(), cleared]).toEqual([expect.not.stringContaining(id), []]);
});

it("lets no write overtake an approved call that is under way", async () => {
  const { run, ask, cleared, held } = await databases();
  await run("use", { database: "staging" });
  await approve(await ask({ slow: true }));
  let release;
  held.until = new Promise((resolve) => (release = resolve));
  const clearing = run("clear", { slow: true });
  await expect.poll(() => held.arrived).toBe(1);
  const { code } = (await run("use", { database: "production" }, product.replicas[1])).body;
  release();
  await clearing;
  expect([code, cleared]).toEqual(["conflict", ["staging"]]);
  expect((await run("use", { database: "production" })).status).toBe(200);
});

it("runs several approved requests in one session, and refuses the rest if it ends between them", async () => {
  const { run, ask, upstream, cleared } = await databases();
  const ids = [await ask({ table: 1 }), await ask({ table: 2 }), await ask({ table: 3 })];
  const subjects = await Promise.all(ids.map(async (id) => (await view(id)).subject));
  expect(Object.keys(subjects[0]).sort()).toEqual(["provider", "request"]);
  expect(subjects[1].session.otherRequests).toMatchObject([{ request: ids[0], input: { table: 1 } }]);
  for (const id of ids) await approve(id);
  await run("clear", { table: 2 });
  await run("clear", { table: 3 }, product.replicas[1]);
  upstream.sessions.clear();
  expect([(await run("clear", { table: 1 })).body.code, cleared.length]).toEqual(["session_lost", 2]);
});

it("refuses a call whose session ends between the ping and the call", async () => {
  const { run, ask, upstream, cleared } = await databases();
  await run("use", { database: "staging" });
  const id = await ask();
  await approve(id);
  upstream.intercept = (_, __, body) => body?.method === "tools/call" && upstream.sessions.clear();
  expect([(await run("clear")).body.code, (await view(id)).state, cleared]).toEqual(["session_lost", "void", []]);
  expect(upstream.calls("clear")).toHaveLength(1);
});

it("lets a rejection stand whatever the member does in the session afterwards", async () => {
  const { run, ask } = await databases();
  await run("use", { database: "staging" });
  await gateway.tenant.reviewer.decide(await ask(), "reject", { comment: "No" });
  await run("touch");
  expect((await run("clear")).body.code).toBe("approval_rejected");
});

it("does not give up a session because a read fails with words about one", async () => {
  const { run, ask, upstream, cleared } = await databases();
  await run("use", { database: "staging" });
  await approve(await ask());
  upstream.intercept = (_, response, body) =>
    body?.params?.name === "current" && response.writeHead(400).end("The checkout session has expired");
  await run("current");
  expect([(await run("clear")).status, cleared]).toEqual([200, ["staging"]]);
});

it("shows a bounded list of writes that keeps the last call of each command", async () => {
  const { run, ask } = await databases();
  await run("use", { database: "staging" });
  for (let row = 0; row < 22; row++) await run("touch", { row, text: "x".repeat(5_000) });
  const { writes, writeCount } = (await view(await ask())).subject.session;
  expect([writeCount, writes.length, writes[0].input]).toEqual([23, 20, { database: "staging" }]);
  expect(writes.at(-1).input).toMatch(/^\{"row":21,"text":"x{900,1000}…$/);
});

it("tells the reviewer when a session was lost before the request was asked", async () => {
  const { run, ask, upstream } = await databases();
  await run("use", { database: "staging" });
  upstream.sessions.clear();
  expect((await view(await ask())).subject.session).toMatchObject({
    writes: [],
    earlierSessionLost: { writeCount: 1 },
  });

  await run("use", { database: "sandbox" });
  await ask({ table: "invoices" });
  const page = await open((await view(await ask())).reviewUrl);
  await signInAs(page, gateway.tenant.reviewer);
  for (const text of ["An earlier session was lost", "sandbox", "invoices"]) await sees(page, text);
  expect(await page.getByText("staging").count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
});

it("binds nothing to a server that keeps no sessions", async () => {
  const { run, ask, cleared, stored } = await databases({ era: MODERN });
  const id = await ask();
  await approve(id);
  await run("touch");
  await run("clear");
  expect([cleared.length, (await view(id)).subject.session, await stored()]).toEqual([1, undefined, []]);
});

describe("asking again in a session", () => {
  const again = async (approval_id: string) =>
    (await gateway.tenant.author.api("POST", "/commands/request_again", { approval_id })).body;

  it("lifts a rejection, though the session had more writes by then", async () => {
    const { author, reviewer } = gateway.tenant;
    const { run, ask, cleared } = await databases();
    const rejected = await ask();
    await reviewer.decide(rejected, "reject");
    await run("use", { database: "staging" });
    expect((await run("clear")).body.code).toBe("approval_rejected");
    const { id } = (await author.api("POST", `/approvals/${rejected}/resubmission`)).body;
    await approve(id);
    await run("clear");
    expect([cleared, (await again(id)).state]).toEqual([["staging"], "pending"]);
  });

  it("does not show the reviewer a session that the server has forgotten", async () => {
    const { run, ask, upstream } = await databases();
    await run("use", { database: "staging" });
    const first = await ask();
    await approve(first);
    await run("clear");
    upstream.sessions.clear();
    const second = await view((await again(first)).approval_id);
    expect(second.subject.session).toMatchObject({ writes: [], earlierSessionLost: { writeCount: 2 } });
  });

  it("is what a lost session's refusal points to, for a write that would only be a repeat", async () => {
    const { name, run, ask, upstream, cleared } = await databases({}, { effects: {} });
    const use = () => run("use", { database: "staging" });
    const chosen = await gateway.approved(`${name}_use`, { database: "staging" });
    await use();
    await approve(await ask());
    upstream.sessions.clear();
    expect((await run("clear")).body).toMatchObject({
      code: "session_lost",
      detail: expect.stringContaining("request_again"),
    });
    await approve((await again(chosen)).approval_id);
    await use();
    await approve(await ask());
    await run("clear");
    expect(cleared).toEqual(["staging"]);
  });
});

it("gives no bundle for a request if an earlier call in its session holds a secret or a hidden field", async () => {
  const { admin, auditor } = gateway.tenant;
  async function ranAfter(input) {
    const { name, run, ask } = await databases();
    await run("touch", input);
    const id = await ask();
    await approve(id);
    await run("clear");
    return { name, id, refusal: async () => (await auditor.api("GET", `/approvals/${id}/bundle`)).body };
  }
  const text = "x".repeat(2_000);
  const [plain, marked, cut] = await Promise.all(
    [{ salary: 5, text }, { code: "4711" }, { pin: 4711, text }].map(ranAfter),
  );
  expect((await requestBundle(auditor, plain.id)).files["request.json"]).toContain("salary");
  const rules = [{ name: "all", access: "allow", hideFields: ["salary"] }];
  await admin.api("PUT", `/providers/${plain.name}/policy`, { rules });
  expect([await plain.refusal(), await marked.refusal(), await cut.refusal()]).toMatchObject([
    { code: "policy_denied" },
    { detail: expect.stringContaining("code looks like a secret") },
    { detail: expect.stringContaining("pin looks like a secret") },
  ]);
});

// This comes last, because it leaves dual control on.
it("runs a call in a new session once the server is marked stateless, which dual control holds as a loosening", async () => {
  const { name, run, ask, upstream, cleared } = await databases({ forgotten: 400 });
  const { admin } = gateway.tenant;
  await run("use", { database: "staging" });
  await approve(await ask());
  await admin.api("PUT", "/dual-control", { enabled: true });
  const mark = (stateless) => admin.api("PATCH", `/providers/${name}`, { stateless });
  const { code, approvalId } = (await mark(true)).body;
  expect(code).toBe("approval_required");
  await approve(approvalId);
  expect((await mark(true)).body.stateless).toBe(true);
  await run("touch");
  upstream.sessions.clear();
  expect([(await run("clear")).status, cleared]).toEqual([200, ["production"]]);
  expect((await mark(false)).body.stateless).toBe(false);
});
