import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { JOB_POLL_MS } from "#core";
import { createDatabase, query } from "../../test/support/services/database.ts";
import { Database } from "./database.ts";
import { enqueue } from "./job-queue.ts";
import { startJobs } from "./jobs.ts";
import { ignoringSecondReleases, openPool } from "./pool.ts";

it("lets the job runner release a connection twice", async () => {
  const database = await createDatabase();
  const pool = ignoringSecondReleases(openPool({ connectionString: database.runtimeUrl }));
  const release = await new Promise<() => void>((resolve) => pool.connect((_error, _client, done) => resolve(done)));
  release();
  expect(release).not.toThrow();
  expect(pool.idleCount).toBe(1);
  await pool.end();
  await database.drop();
});

it("takes each job of a queue when the one before has ended, without waiting for a poll", async () => {
  const timer = setTimeout;
  vi.stubGlobal("setTimeout", (work, ms, ...rest) => timer(work, ms === JOB_POLL_MS ? 3_600_000 : ms, ...rest));
  onTestFinished(() => void vi.unstubAllGlobals());
  const database = await createDatabase();
  const log = pino({ level: "silent" });
  const db = new Database(database.runtimeUrl, log);
  const [ids, ran] = [Array.from({ length: 100 }, (_, index) => `${index}`), []];
  await db.withTenant(crypto.randomUUID(), "write", async (tx) => {
    for (const id of ids) await enqueue(tx, "note", id, { queue: "one", runAt: new Date(Number(id)) });
  });
  const tasks = { note: async ({ id }) => void ran.push(id) };
  const jobs = await startJobs(database.runtimeUrl, db, log, { tasks, hourly: async () => {} });
  await expect.poll(() => ran).toEqual(ids);
  await jobs.stop();
  await db.close();
  await database.drop();
});

it("survives Postgres ending its connections as it stops, and leaves none open", async () => {
  const database = await createDatabase();
  const log = pino({ level: "silent" });
  const own = "from pg_stat_activity where usename = $1";
  // An error with no listener fails the run.
  for (let round = 0; round < 5; round += 1) {
    const db = new Database(database.runtimeUrl, log);
    const jobs = await startJobs(database.runtimeUrl, db, log, { tasks: {}, hourly: async () => {} });
    await Promise.all([
      jobs.stop(),
      query(database.superuserUrl, `select pg_terminate_backend(pid) ${own}`, [database.role]),
    ]);
    await db.close();
  }
  await expect.poll(() => query(database.superuserUrl, `select pid ${own}`, [database.role])).toEqual([]);
  await database.drop();
});

it("goes on after a database fault kept it from recording the ends of several jobs", async () => {
  const database = await createDatabase();
  const said = [];
  const log = pino({}, { write: (line) => said.push(line) });
  const db = new Database(database.runtimeUrl, log);
  const [ran, held] = [[], []];
  await query(database.superuserUrl, `revoke delete on graphile_worker._private_jobs from ${database.role}`);
  const jobs = await startJobs(database.runtimeUrl, db, log, {
    tasks: {
      note: async ({ id }) => void ran.push(id),
      held: () => new Promise((end) => held.push(end)),
    },
    hourly: async () => {},
  });
  const add = (id, task = "note") => db.withTenant(crypto.randomUUID(), "write", (tx) => enqueue(tx, task, id));
  for (const id of "abcd") await add(id, "held");
  await expect.poll(() => held).toHaveLength(4);
  for (const [index, end] of held.entries()) {
    end();
    await expect.poll(() => said.filter((line) => line.includes("Failed to complete jobs"))).toHaveLength(index + 1);
  }
  await query(database.superuserUrl, `grant delete on graphile_worker._private_jobs to ${database.role}`);
  await add("after the fault");
  await expect.poll(() => ran).toContain("after the fault");
  await jobs.stop();
  await db.close();
  await database.drop();
});

it("takes jobs after it started while Postgres refused its writes", async () => {
  const database = await createDatabase();
  const log = pino({ level: "silent" });
  const db = new Database(database.runtimeUrl, log);
  // A sequence counts outside transactions, so only the first try fails.
  await query(
    database.superuserUrl,
    `create sequence public.tries; grant usage on sequence public.tries to public;
    create function public.refuse() returns trigger language plpgsql as $$
      begin if nextval('public.tries') = 1 then raise read_only_sql_transaction; end if; return null; end $$;
    create trigger refuse before insert on graphile_worker._private_tasks execute function public.refuse()`,
  );
  const ran = [];
  const tasks = { note: async ({ id }) => void ran.push(id) };
  const jobs = await startJobs(database.runtimeUrl, db, log, { tasks, hourly: async () => {} });
  await expect.poll(() => query(database.superuserUrl, "select from public.tries where is_called")).toHaveLength(1);
  await db.withTenant(crypto.randomUUID(), "write", (tx) => enqueue(tx, "note", "afterwards"));
  await expect.poll(() => ran).toEqual(["afterwards"]);
  await jobs.stop();
  await db.close();
  await database.drop();
});
