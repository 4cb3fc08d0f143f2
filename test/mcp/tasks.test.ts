import { beforeAll, expect, it } from "vitest";
import { assemble, filingsOf } from "../support/compliance/filing.ts";
import { requestBundle } from "../support/compliance/small-bundle.ts";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { taskHost } from "../support/members/task-host.ts";
import { useGateway } from "../support/product/gateway.ts";
import { form, rpcError, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const tools = {
  pay: { run: ({ n }) => ({ ...said("paid"), structuredContent: { n, secret: "s3" } }) },
  bounce: { run: () => ({ ...said("no funds"), isError: true }) },
  crash: { run: () => Promise.reject(rpcError(-32000, "broke")) },
  confirm: { run: async (_, call) => said((await call.ask({ who: form("Who?") })).who.content.name) },
};
let [upstream, host, other, author, reviewer, admin] = [];
let calls = 0;

beforeAll(async () => {
  ({ author, reviewer, admin } = gateway.tenant);
  upstream = await gateway.upstream({ tools });
  await gateway.register("shop", { kind: "mcp", url: upstream.url });
  [host, other] = gateway.product.replicas.map(({ url }) => taskHost(author, url));
});

async function open(tool = "pay", provider = "shop") {
  const n = ++calls;
  const task = await host.call(`${provider}_${tool}`, { n });
  const sent = () => upstream.calls(tool).filter(({ params }) => params.arguments.n === n).length;
  return { n, task, sent, taskId: task.taskId, id: task._meta["countersign/approval"].approvalId };
}

async function approved(tool?: string, provider?: string) {
  const opened = await open(tool, provider);
  await reviewer.decide(opened.id, "approve");
  return opened;
}

const stateOf = async (id: string) => (await author.get(`/approvals/${id}`)).state;
const requestCount = async () => (await gateway.sql("select from tenant.approvals where tenant_id = $1")).length;
const setRules = (provider: string, ...rules) => admin.api("PUT", `/providers/${provider}/policy`, { rules });

it("files a pack with one call, whose task carries the review link", async () => {
  const acme = await gateway.product.tenant();
  const draft = await assemble(await acme.author.host());
  const filer = taskHost(acme.author);
  const task = await filer.call("file_compliance_pack", { draft_id: draft.draft_id });
  const { approvalId, reviewUrl } = task._meta["countersign/approval"];
  expect(task).toMatchObject({
    resultType: "task",
    status: "working",
    statusMessage: expect.stringContaining(reviewUrl),
  });
  await filer.update(task.taskId, { review: { action: "accept" } });
  expect((await filer.get(task.taskId)).status).toBe("working");
  await acme.reviewer.decide(approvalId, "approve");
  expect(await filingsOf(acme.auditor, draft.period)).toEqual([]);

  const polls = await Promise.all([1, 2, 3].map(() => filer.after(task.taskId)));
  const filings = await filingsOf(acme.auditor, draft.period);
  expect(filings).toHaveLength(1);
  for (const { result } of polls) expect(result.structuredContent.filing_id).toBe(filings[0].id);
});

it("gives the same task for the same call, and the refusal to a host that declares no tasks", async () => {
  const { n, taskId, id } = await open();
  expect((await other.call("shop_pay", { n })).taskId).toBe(taskId);
  const plain = taskHost(author, undefined, {});
  expect(refusalOf(await plain.call("shop_pay", { n }))).toMatchObject({ code: "approval_required", approvalId: id });
  expect((await plain.get(taskId)).error.code).toBe(-32021);
  expect((await plain.send("subscriptions/listen", { notifications: { taskIds: [taskId] } })).error.code).toBe(-32021);
});

it("sends the call once for polls that race on two replicas, and none calls its result a repeat", async () => {
  const { n, taskId, sent } = await approved();
  for (const { result } of await Promise.all([host, other, host, other].map((one) => one.after(taskId))))
    expect(result).toEqual({ ...said("paid"), structuredContent: { n, secret: "s3" }, resultType: "complete" });
  expect(sent()).toBe(1);
});

it("treats another member's or tenant's task as missing", async () => {
  const { taskId, id, sent } = await approved();
  const missing = await host.get("0".repeat(64));
  expect(missing.error.code).toBe(-32602);
  const { admin: stranger } = await gateway.product.tenant({ documents: false, cast: {} });
  for (const thief of [gateway.tenant.reviewer2, admin, stranger].map((member) => taskHost(member)))
    expect([await thief.get(taskId), await thief.update(taskId, {}), await thief.cancel(taskId)]).toEqual([
      missing,
      missing,
      missing,
    ]);
  expect([await stateOf(id), sent()]).toEqual(["approved", 0]);
});

it("withdraws the request when the task is cancelled", async () => {
  const { taskId, id, sent } = await approved();
  for (const one of [other, host]) expect((await one.cancel(taskId)).resultType).toBe("complete");
  expect([(await host.get(taskId)).status, await stateOf(id), sent()]).toEqual(["cancelled", "withdrawn", 0]);
});

it("ends with the rejection, or says that the request expired or is void, and opens no other", async () => {
  await gateway.register("gone", { kind: "mcp", url: upstream.url });
  const [rejected, expired, voided] = [await open(), await approved(), await approved("pay", "gone")];
  await reviewer.decide(rejected.id, "reject", { comment: "Too dear" });
  await gateway.sql("update tenant.approvals set expires_at = now() where tenant_id = $1 and id = $2", [expired.id]);
  await admin.api("DELETE", "/providers/gone");
  const before = await requestCount();
  for (const [{ taskId, sent }, code, words] of [
    [rejected, "approval_rejected", "Too dear"],
    [expired, "approval_not_open", "expired"],
    [voided, "approval_not_open", "void"],
  ]) {
    const { status, result } = await other.get(taskId);
    expect([status, result.isError, refusalOf(result).code, sent()]).toEqual(["completed", true, code, 0]);
    expect(textOf(result)).toContain(words);
  }
  expect(await requestCount()).toBe(before);
});

it("ends with the result of a run by the console's button or by the rule", async () => {
  const byButton = await approved();
  expect((await author.api("POST", `/approvals/${byButton.id}/run`)).status).toBe(200);
  await gateway.register("auto", { kind: "mcp", url: upstream.url });
  await admin.api("PUT", "/rules/auto_pay", { runOnApproval: true });
  const byRule = await approved("pay", "auto");
  await expect.poll(() => stateOf(byRule.id)).toBe("done");
  for (const { n, taskId, sent } of [byButton, byRule])
    expect([(await host.get(taskId)).result.structuredContent.n, sent()]).toEqual([n, 1]);
});

it("gives a failure to every poll, as the call would have given it", async () => {
  const [bounced, crashed] = [await approved("bounce"), await approved("crash")];
  for (const one of [host, other]) {
    expect(await one.after(bounced.taskId)).toMatchObject({
      status: "completed",
      result: { isError: true, ...said("no funds") },
    });
    expect(await one.after(crashed.taskId)).toMatchObject({
      status: "failed",
      error: { code: -32000, message: "broke" },
    });
  }
  expect([bounced.sent(), crashed.sent()]).toEqual([1, 1]);
  expect((await requestBundle(admin, bounced.id)).receipt.outcome).toBe("failed");
});

it("says that the outcome is unknown when the answer is lost", async () => {
  const { taskId, id, sent } = await approved();
  upstream.intercept = (_request, response, body) => body?.method === "tools/call" && response.destroy();
  const ended = await host.after(taskId).finally(() => (upstream.intercept = undefined));
  expect(refusalOf(ended.result).code).toBe("outcome_unknown");
  expect([(await other.get(taskId)).result, await stateOf(id), sent()]).toEqual([ended.result, "unknown", 1]);
});

it("keeps working while the server cannot be reached, and then runs", async () => {
  const { taskId, id, sent } = await approved();
  await upstream.stop();
  const waiting = await host.get(taskId).finally(() => upstream.listen());
  expect([waiting.status, await stateOf(id)]).toEqual(["working", "approved"]);
  expect([textOf((await host.after(taskId)).result), sent()]).toEqual(["paid", 1]);
});

it("applies today's policy to a poll, and never runs a call once its task has ended", async () => {
  await gateway.register("ruled", { kind: "mcp", url: upstream.url });
  const allow = { name: "all", access: "allow" };
  const [denied, filtered] = [await approved("pay", "ruled"), await approved("pay", "ruled")];
  expect((await host.after(filtered.taskId)).result.structuredContent.secret).toBe("s3");
  expect((await setRules("ruled")).status).toBe(200);
  expect(refusalOf((await host.get(denied.taskId)).result).code).toBe("policy_denied");
  expect((await setRules("ruled", { ...allow, hideFields: ["secret"] })).status).toBe(200);
  expect((await other.get(filtered.taskId)).result.structuredContent).toEqual({ n: filtered.n });
  expect([refusalOf((await other.get(denied.taskId)).result)?.code, denied.sent()]).toEqual(["policy_denied", 0]);
});

it("holds a poll to the member's write limit, and runs the call when there is room", async () => {
  await gateway.register("capped", { kind: "mcp", url: upstream.url });
  const { taskId, sent } = await approved("pay", "capped");
  await setRules("capped", { name: "all", access: "allow", maxWritesPerHour: 0 });
  expect([await host.get(taskId), sent()]).toMatchObject([{ status: "working", pollIntervalMs: 30_000 }, 0]);
  await setRules("capped", { name: "all", access: "allow" });
  expect([textOf((await host.after(taskId)).result), sent()]).toEqual(["paid", 1]);
});

it("answers in the shape of the mapped command that was called, also through a generic tool", async () => {
  const parameters = [{ name: "key", in: "path", schema: { type: "string" } }];
  const requestBody = { content: { "application/json": { schema: { type: "object", properties: { tier: {} } } } } };
  const paths = {
    "/customers": { get: { operationId: "list" } },
    "/customers/{key}": { patch: { operationId: "change", parameters, requestBody } },
  };
  const service = await gateway.service({ "/customers/7": () => ({ body: { key: "7", tier: "pro" } }) });
  const spec = { openapi: "3.0.3", info: { title: "Billing", version: "1" }, paths };
  await gateway.register("billing", { kind: "openapi", spec, baseUrl: service.url });
  const account = {
    fields: { id: "key", plan: "tier" },
    find: { operation: "list", records: "data" },
    update: { operation: "change", id: "key" },
  };
  expect(await admin.api("PUT", "/mappings/billing", { objects: { account } })).toMatchObject({
    status: 200,
    body: { commands: expect.arrayContaining(["billing_update_account"]) },
  });
  const [name, input] = ["billing_update_account", { id: "7", values: { plan: "pro" } }];
  const task = await host.call("run_consequential_command", { name, input });
  await reviewer.decide(task._meta["countersign/approval"].approvalId, "approve");
  const { result } = await other.after(task.taskId);
  expect(result.structuredContent).toEqual({ id: "7" });
  expect(service.requestsTo("/customers/7")).toHaveLength(1);
});

it("puts the server's question to the host through the task, on any replica", async () => {
  const { taskId } = await approved("confirm");
  const { status, inputRequests } = await host.after(taskId);
  const [[key, question]] = Object.entries(inputRequests);
  expect([status, question.params.message]).toEqual(["input_required", "Who?"]);
  expect((await other.get(taskId)).inputRequests).toEqual(inputRequests);
  await other.update(taskId, { [key]: { action: "accept", content: { name: "Ada" } } });
  expect(textOf((await other.after(taskId, "input_required")).result)).toBe("Ada");
});
