import pg from "pg";
import { expect, it, onTestFinished, vi } from "vitest";
import { motionsOf } from "../../support/motions/motions.ts";
import { useOwnGateway } from "../../support/product/gateway.ts";

const gateway = useOwnGateway(1);
const { product } = gateway;
const { enable, start, reaches } = motionsOf(gateway);

const STEPS = [
  { id: "read", run: "plain_echo", with: {} },
  { id: "inside", run: "create_issue", with: { title: "= run.id" } },
  { id: "outside", run: "plain_pay", with: { amount: "= trigger.input.n" } },
  { id: "gated", run: "gated_pay", with: { amount: "= trigger.input.n" } },
  { id: "last", run: "create_issue", with: { title: "= run.id + ' last'" } },
];

// One run stops at each place, and one kill catches them all. A replica works six jobs at once.
const PLACES = { 1: "read", 2: "outside", 3: "gated", 4: "inside" };

it("leaves each effect done once or marked unknown, when the replica is killed at any step", async () => {
  const { admin, reviewer } = gateway.tenant;
  for (const kit of ["motions", "tracker"]) await admin.api("PUT", `/kits/${kit}`, { enabled: true });
  let stalling = false;
  const stallAt =
    (step) =>
    ({ text }) =>
      PLACES[JSON.parse(text).amount] === step ? undefined : { body: {} };
  const plain = await gateway.bank(
    "plain",
    { "/echo": () => (stalling ? undefined : { body: {} }), "/payments": stallAt("outside") },
    { effects: { pay: "write" } },
  );
  const gated = await gateway.bank("gated", { "/payments": stallAt("gated") });
  await enable({ name: "all", steps: STEPS });
  const sent = (bank, n) => bank.requestsTo("/payments").filter(({ text }) => JSON.parse(text).amount === n).length;
  const approve = async (id) => reviewer.decide((await reaches(id, "waiting")).steps.at(-1).approvalId, "approve");
  const until = (condition) => vi.waitUntil(condition, { timeout: 30_000 });

  const runs = {
    outside: await start("all", { n: 2 }),
    gated: await start("all", { n: 3 }),
    waiting: await start("all", { n: 5 }),
  };
  await approve(runs.gated);
  await reaches(runs.waiting, "waiting");
  await until(() => sent(plain, 2) === 1 && sent(gated, 3) === 1);
  const reads = plain.requestsTo("/echo").length;
  stalling = true;
  runs.read = await start("all", { n: 1 });
  await until(() => plain.requestsTo("/echo").length > reads);
  stalling = false;

  // This holds the last run between the insert and the record of its step, inside their transaction.
  const blocker = new pg.Client(product.database.superuserUrl);
  await blocker.connect();
  onTestFinished(() => blocker.end());
  await blocker.query(`
    select pg_advisory_lock(1);
    create function public.hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock(1); return new; end';
    create trigger hold before insert on tenant.motion_steps for each row when (new.path = 'inside') execute function public.hold()`);
  runs.inside = await start("all", { n: 4 });
  const waiters =
    "select from pg_locks where locktype = 'advisory' and not granted and database = (select oid from pg_database where datname = current_database())";
  await until(async () => (await product.sql(waiters)).length > 0);

  const [{ port, stop }] = product.replicas;
  await stop("SIGKILL");
  await blocker.query("select pg_advisory_unlock(1); drop function public.hold cascade");
  // The leases' twenty seconds pass.
  await product.sql("update tenant.motion_runs set lease_until = now() where state = 'running'");
  await product.sql("update tenant.approvals set lease_until = now() where state = 'running'");
  await product.sql(
    "update graphile_worker._private_jobs set run_at = now() where run_at < now() + interval '1 minute'",
  );
  await product.addReplica({}, port);

  for (const name of ["read", "inside", "waiting"]) {
    await approve(runs[name]);
    await reaches(runs[name], "done");
  }
  expect((await reaches(runs.outside, "unknown")).steps.at(-1)).toMatchObject({ path: "outside", state: "unknown" });
  const { path, approvalId } = (await reaches(runs.gated, "unknown")).steps.at(-1);
  expect(path).toBe("gated");
  await reviewer.resolve(approvalId, "done");
  await reaches(runs.gated, "done");

  expect([1, 2, 3, 4, 5].map((n) => [sent(plain, n), sent(gated, n)])).toEqual([
    [1, 1],
    [1, 0],
    [1, 1],
    [1, 1],
    [1, 1],
  ]);
  const titles = (await product.sql("select title from tenant.issues")).map(({ title }) => title);
  const expected = Object.entries(runs).flatMap(([name, id]) => (name === "outside" ? [id] : [id, `${id} last`]));
  expect(titles.sort()).toEqual(expected.sort());
  expect((await admin.get("/ledger/verification")).ok).toBe(true);
});

it("keeps the answer to a write that needs no approval while Postgres refuses to record it", async () => {
  await gateway.tenant.admin.api("PUT", "/kits/motions", { enabled: true });
  const bank = await gateway.bank("kept", {}, { effects: { pay: "write" } });
  await enable({ name: "kept", steps: [{ id: "pay", run: "kept_pay", with: { amount: 1 } }] });
  // A sequence counts outside transactions, so the first three tries fail.
  await product.sql(`
    create sequence public.tries; grant usage on sequence public.tries to public;
    create function public.refuse() returns trigger language plpgsql as $$
      begin if nextval('public.tries') <= 3 then raise disk_full; end if; return new; end $$;
    create trigger refuse before insert on tenant.motion_steps for each row when (new.state = 'done') execute function public.refuse()`);
  await reaches(await start("kept"), "done");
  expect(bank.requestsTo("/payments")).toHaveLength(1);
});

it("does not send a write again that its service refused, when the end of the run could not be recorded", async () => {
  await gateway.tenant.admin.api("PUT", "/kits/motions", { enabled: true });
  const bank = await gateway.bank("ended", { "/payments": () => ({ status: 422 }) }, { effects: { pay: "write" } });
  await enable({ name: "ended", steps: [{ id: "pay", run: "ended_pay", with: { amount: 1 } }] });
  await product.sql(`
    create sequence public.endings; grant usage on sequence public.endings to public;
    create function public.refuse_end() returns trigger language plpgsql as $$
      begin if nextval('public.endings') = 1 then raise disk_full; end if; return new; end $$;
    create trigger refuse before update on tenant.motion_runs for each row when (new.state = 'failed') execute function public.refuse_end()`);
  const id = await start("ended");
  await expect.poll(() => product.sql("select from public.endings where is_called")).toHaveLength(1);
  await product.sql("update tenant.motion_runs set lease_until = now() where id = $1", [id]);
  await reaches(id, "failed");
  expect(bank.requestsTo("/payments")).toHaveLength(1);
});
