import { describe, expect, it, vi } from "vitest";
import { requestBundle } from "../support/compliance/small-bundle.ts";
import { LEGACY, textOf } from "../support/members/hosts.ts";
import { taskHost } from "../support/members/task-host.ts";
import { useGateway } from "../support/product/gateway.ts";
import { form, long, rpcError, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const REPORT = { ...said("done"), structuredContent: { id: long("12345678901234567890"), salary: 5 } };
let servers = 0;

/** A server whose tool `job` needs tasks. `started()` gives the handle with which a test ends the task. */
async function serve(effect: string, work = () => new Promise(() => {})) {
  const handles = [];
  const job = { run: (_, call) => call.task((handle) => handles.push(handle) && work(handle)) };
  const upstream = await gateway.upstream({ hasTasks: true, tools: { job } });
  const provider = `jobs${++servers}`;
  await gateway.register(provider, { kind: "mcp", url: upstream.url, effects: { job: effect } });
  const [host, other] = gateway.product.replicas.map(({ url }) => taskHost(gateway.tenant.author, url));
  return {
    upstream,
    provider,
    name: `${provider}_job`,
    host,
    other,
    started: () => vi.waitUntil(() => handles[0], { timeout: 10_000 }),
  };
}

const stateOf = async (id: string) => (await gateway.tenant.author.get(`/approvals/${id}`)).state;
const run = (name: string) => gateway.tenant.author.api("POST", `/commands/${name}`, {});
const setRules = async (provider: string, ...rules) =>
  expect((await gateway.tenant.admin.api("PUT", `/providers/${provider}/policy`, { rules })).status).toBe(200);

describe("for a host that takes tasks", () => {
  it("a server's task is read, answered and ended on any replica, by its own member alone", async () => {
    const { name, host, other, started } = await serve("write", async (task) =>
      said((await task.requireInput({ who: form("Who?") })).who.content.name),
    );
    const { taskId } = await host.call(name);
    const thief = taskHost(gateway.tenant.reviewer2);
    expect([(await thief.cancel(taskId)).error.code, (await host.get((await started()).taskId)).error.code]).toEqual([
      -32602, -32602,
    ]);
    expect((await other.after(taskId)).inputRequests.who.params.message).toBe("Who?");
    await other.update(taskId, { who: { action: "accept", content: { name: "Ada" } } });
    expect(textOf((await host.after(taskId)).result)).toBe("Ada");
  });

  it("cancelling reaches the server", async () => {
    const { name, host, other, started } = await serve("read");
    const { taskId } = await host.call(name);
    await other.cancel(taskId);
    expect([(await started()).signal.aborted, (await host.get(taskId)).status]).toEqual([true, "cancelled"]);
  });

  it("policy filters the result, withholds the server's words, and can end access", async () => {
    const { provider, name, host, started } = await serve("read");
    const { taskId } = await host.call(name);
    await (await started()).status("salary is 5");
    expect((await host.get(taskId)).statusMessage).toBe("salary is 5");
    await setRules(provider, {
      name: "all",
      access: "allow",
      commands: ["*"],
      hideFields: ["salary"],
    });
    await (await started()).complete(REPORT);
    const { result, statusMessage } = await host.get(taskId);
    expect([result.structuredContent, statusMessage]).toEqual([{ id: "12345678901234567890" }, undefined]);
    await setRules(provider);
    expect((await host.get(taskId)).error.data.code).toBe("policy_denied");
  });

  it("a task's id is not sent to the provider's new address", async () => {
    const { provider, name, host, upstream } = await serve("read");
    const { taskId } = await host.call(name);
    const moved = await gateway.upstream({ hasTasks: true, tools: upstream.tools });
    await gateway.register(provider, { kind: "mcp", url: moved.url });
    expect((await host.get(taskId)).error.code).toBe(-32602);
    expect(moved.received.map(({ method }) => method)).not.toContain("tasks/get");
  });
});

it("waits for the task on behalf of the API and a 2025 host, and tells a 2026 host what it lacks", async () => {
  const { name, upstream } = await serve("write", async (task) =>
    said((await task.requireInput({ who: form("Who?") })).who.action),
  );
  expect(textOf((await run(name)).body)).toBe("decline");
  expect(textOf(await (await gateway.tenant.author.host({ era: LEGACY })).callTool({ name }))).toBe("decline");
  expect(upstream.calls("job")).toHaveLength(2);
  expect((await taskHost(gateway.tenant.author, undefined, {}).call(name)).error.code).toBe(-32021);
});

describe("an approved call that is answered with a task", () => {
  it.each([
    ["done", "completes", (task) => task.complete(REPORT)],
    ["failed", "completes with an error", (task) => task.complete({ ...said("no"), isError: true })],
    ["failed", "fails", (task) => task.fail(rpcError(-32000, "broke"))],
    ["unknown", "is cancelled", (task, upstream) => upstream.tasks.cancel(task.taskId)],
    ["unknown", "is forgotten", (_task, upstream) => upstream.tasks.close()],
  ])("is %s if that %s", async (state, _how, end) => {
    const { name, upstream, started } = await serve("consequential");
    const id = await gateway.approved(name, {});
    const running = run(name);
    const task = await started();
    expect(await stateOf(id)).toBe("running");
    await end(task, upstream);
    await running;
    expect([await stateOf(id), upstream.calls("job").length]).toEqual([state, 1]);
  });

  it("outlasts polls that fail", async () => {
    const { name, upstream } = await serve("consequential", () => REPORT);
    const faults = [429, 500, 404];
    upstream.intercept = (_request, response, body) =>
      body?.method === "tasks/get" && faults.length > 0 && response.writeHead(faults.pop()).end();
    const id = await gateway.approved(name, {});
    expect([textOf((await run(name)).body), await stateOf(id), upstream.calls("job").length]).toEqual([
      "done",
      "done",
      1,
    ]);
  });

  it("gets its true outcome from a job, if the replica that sent it could not wait", async () => {
    const { name, upstream, host, started } = await serve("consequential");
    const { taskId, _meta } = await host.call(name);
    const id = _meta["countersign/approval"].approvalId;
    await gateway.tenant.reviewer.decide(id, "approve");
    const error = { code: -32000, message: "Not now" };
    upstream.intercept = (_request, response, body) =>
      body?.method === "tasks/get" &&
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ jsonrpc: "2.0", id: body.id, error }));
    expect([(await host.get(taskId)).status, await stateOf(id)]).toEqual(["working", "unknown"]);
    upstream.intercept = undefined;
    await (await started()).complete(REPORT);
    await gateway.product.sql("update graphile_worker._private_jobs set run_at = now() where payload ->> 'id' = $1", [
      id,
    ]);
    expect(textOf((await host.after(taskId)).result)).toBe("done");
    expect([await stateOf(id), upstream.calls("job").length]).toEqual(["done", 1]);
    expect((await gateway.tenant.auditor.get("/ledger/verification")).ok).toBe(true);
    expect((await requestBundle(gateway.tenant.auditor, id)).receipt.outcome).toBe("done");
  });
});
