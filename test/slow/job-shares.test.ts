import { expect, it, onTestFinished } from "vitest";
import { BANK, useOwnGateway } from "../support/product/gateway.ts";
import { operator } from "../support/product/operator.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const gateway = useOwnGateway(1);
const { product } = gateway;
const newTenant = () => product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
const jobsOf = ({ id }, condition = "true") =>
  product.sql(
    `select * from graphile_worker.jobs join (select id, payload from graphile_worker._private_jobs) p using (id)
    where payload ->> 'tenantId' = $1 and ${condition}`,
    [id],
  );

async function bankOf({ admin }, routes = {}) {
  const bank = await gateway.service(routes);
  await gateway.register("bank", { kind: "openapi", spec: BANK, baseUrl: bank.url }, admin);
  await admin.api("PUT", "/rules/bank_pay", { runOnApproval: true });
  return bank;
}

async function channelOf({ admin }, answer?) {
  const receiver = await startReceiver(answer);
  onTestFinished(receiver.stop);
  const { id } = (await admin.api("POST", "/notifications/channels", { kind: "slack", url: receiver.url })).body;
  return Object.assign(receiver, { id, view: () => admin.get(`/notifications/channels/${id}`) });
}

const ask = async ({ author }, amount) => (await author.api("POST", "/commands/bank_pay", { amount })).body.approvalId;

it("holds a tenant's slow jobs to its share, runs another's meanwhile, and leaves no job of a finished request", async () => {
  const [noisy, quiet] = await Promise.all([newTenant(), newTenant()]);
  const held = [];
  const slow = await bankOf(noisy, { "/payments": (_request, response) => void held.push(response) });
  const quick = await bankOf(quiet);
  for (let amount = 1; amount <= 9; amount++) await gateway.approved("bank_pay", { amount }, noisy);
  await expect.poll(() => held).toHaveLength(6);
  // As an earlier version queued them: with no flag, so that a worker takes them and must put them back.
  await product.sql(
    `select graphile_worker.add_job('run_approved', json_build_object('tenantId', tenant_id, 'id', id))
    from tenant.approvals where tenant_id = $1 and state = 'approved'`,
    [noisy.id],
  );
  await expect.poll(() => jobsOf(noisy, "flags is null")).toEqual([]);
  const channel = await channelOf(noisy);
  await noisy.reviewer.decide(await ask(noisy, 10), "reject", { comment: "No." });
  await expect.poll(() => channel.requests).toHaveLength(2);

  await gateway.approved("bank_pay", { amount: 1 }, quiet);
  await expect.poll(() => quick.requests).toHaveLength(1);
  expect(held).toHaveLength(6);
  const waiting = await jobsOf(noisy, "task_identifier = 'run_approved' and locked_at is null");
  expect(waiting.map(({ attempts }) => attempts)).toEqual(Array(6).fill(0));

  slow.routes["/payments"] = () => ({ body: {} });
  for (const response of held) response.end();
  await expect.poll(() => slow.requests).toHaveLength(9);
  for (const tenant of [noisy, quiet]) await expect.poll(() => jobsOf(tenant)).toEqual([]);
  const use = async () => (await operator(["tenants", "limits", noisy.slug], product.env)).limits;
  await expect
    .poll(async () => (await use()).find(({ name, waited }) => name === "jobs" && waited > 0), { interval: 2_000 })
    .toMatchObject({ peak: 6 });
});

it("delivers to a tenant's other channels while seven of its webhooks hang", async () => {
  const tenant = await newTenant();
  await bankOf(tenant);
  const hanging = [];
  for (let count = 0; count < 7; count++) hanging.push(await channelOf(tenant, () => {}));
  const working = await channelOf(tenant);
  for (const amount of [1, 2]) await ask(tenant, amount);
  await expect.poll(() => working.requests).toHaveLength(2);
  // None of their deliveries has timed out yet.
  for (const { view } of hanging) expect((await view()).lastError).toBeNull();
  await expect.poll(() => hanging.map(({ requests }) => requests.length)).toEqual(Array(7).fill(1));
});

it("stops a channel that answers 410 until a test arrives, and pauses one for its Retry-After", async () => {
  const tenant = await newTenant();
  await bankOf(tenant);
  const gone = await channelOf(tenant, (_request, response) => response.writeHead(410).end());
  const busy = await channelOf(tenant, (_request, response) =>
    response.writeHead(503, { "retry-after": "3600" }).end(),
  );
  await ask(tenant, 1);
  await expect.poll(gone.view).toMatchObject({ stoppedAt: expect.any(String) });
  await expect.poll(busy.view).toMatchObject({ pausedUntil: expect.any(String) });
  await ask(tenant, 2);
  const deliveries = (condition = "true") => jobsOf(tenant, `task_identifier = 'deliver' and ${condition}`);
  const hurry = async () =>
    product.sql("select graphile_worker.reschedule_jobs($1, run_at => now())", [
      (await deliveries()).map(({ id }) => id),
    ]);
  await hurry();
  await expect.poll(() => deliveries("run_at > now() + interval '59 minutes'")).toHaveLength(2);
  await expect.poll(async () => (await deliveries()).map(({ attempts }) => attempts).sort()).toEqual([0, 1]);
  expect([gone.requests.length, busy.requests.length]).toEqual([1, 1]);

  for (const receiver of [gone, busy]) receiver.answer = (_request, response) => response.end();
  await product.sql("update tenant.channels set paused_until = now() where id = $1", [busy.id]);
  await hurry();
  await expect.poll(() => busy.requests).toHaveLength(3);
  expect((await tenant.admin.api("POST", `/notifications/channels/${gone.id}/test`)).body.ok).toBe(true);
  await ask(tenant, 3);
  await expect.poll(() => gone.requests).toHaveLength(3);
});

it("goes on with the hourly maintenance after each tenant's error", async () => {
  const tenants = [gateway.tenant, await newTenant()];
  await product.sql(`
    create function public.refuse() returns trigger language plpgsql as $$ begin raise 'broken'; end $$;
    create trigger refuse before delete on tenant.subscriptions execute function public.refuse()`);
  for (const { id } of tenants) {
    await product.sql(
      `insert into tenant.kept_answers (tenant_id, member_id, key_hash, request_hash, started_at)
      select tenant_id, id, 'old', '', now() - interval '2 days' from tenant.members where tenant_id = $1`,
      [id],
    );
  }
  await product.sql("select graphile_worker.add_job('hourly')");
  await expect.poll(() => product.sql("select from tenant.kept_answers where key_hash = 'old'")).toEqual([]);
  for (const { id } of tenants)
    await expect.poll(() => product.replicas[0].log()).toContain(`"tenantId":"${id}","chore":"subscriptions"`);
});
