import { expect, test } from "vitest";
import { percentile } from "../load.ts";
import { report, score } from "../report.ts";
import { startProduct } from "../servers.ts";

const RECORDS = Number(process.env.BENCH_RECORDS ?? 10_000_000);
const YEAR_MS = 365 * 86_400_000;
const START = Date.now() - YEAR_MS;

/**
 * A year of one tenant's calls, by 500 members. The author makes a third of them, and never calls `common`, which is a
 * third too: the worst pair for an index on one column. The auditor, `rare` and `conflict` occur only in the oldest.
 */
const FILL = `
  insert into tenant.access_log
    (tenant_id, id, at, member_id, teams, client_id, client_name, address, request_id, action, target, outcome, rule, duration_ms)
  select $1, id, $4::timestamptz + n * $5::interval,
    case when n < 9 then $3::uuid when n % 3 = 0 then $2::uuid else lpad((n % 499)::text, 32, '0')::uuid end,
    array['team ' || n % 20], 'bench', 'A host', '203.0.113.9', id::text, 'command',
    case when n < 9 then 'rare' when n % 3 = 1 then 'common' else 'tool_' || n % 61 end,
    case when n < 9 then 'conflict' when n % 3 = 2 and n % 7 = 0 then 'policy_denied' else 'ok' end, 'staff', n % 200
  from generate_series($6::int, $7::int) n, lateral (select lpad(to_hex(n), 32, '0')::uuid as id offset 0) one`;

/** Loads with no log, keys or indexes, and then builds those as the schema has them. */
async function fill(product, ids: string[]): Promise<void> {
  const constraints = await product.sql(`select conname as name, pg_get_constraintdef(oid) as definition
    from pg_constraint where conrelid = 'tenant.access_log'::regclass and contype in ('p', 'f')`);
  for (const { name } of constraints) await product.sql(`alter table tenant.access_log drop constraint ${name}`);
  const indexes = await product.sql("select indexname, indexdef from pg_indexes where tablename = 'access_log'");
  for (const { indexname } of indexes) await product.sql(`drop index tenant.${indexname}`);
  await product.sql("alter table tenant.access_log set unlogged, set (autovacuum_enabled = off)");
  const half = Math.floor(RECORDS / 2);
  const given = [...ids, new Date(START), `${YEAR_MS / RECORDS} ms`];
  await Promise.all([product.sql(FILL, [...given, 0, half - 1]), product.sql(FILL, [...given, half, RECORDS - 1])]);
  const building = (statement: string) => product.sql(`set maintenance_work_mem = '512MB'; ${statement}`);
  for (const { indexdef } of indexes) await building(indexdef);
  for (const { name, definition } of constraints)
    await building(`alter table tenant.access_log add constraint ${name} ${definition}`);
  await product.sql("analyze tenant.access_log");
}

test("the first page of a search of the calls, by each combination of filters", async () => {
  const { product } = await startProduct();
  const { id, admin, author, auditor } = await product.tenant({
    documents: false,
    cast: { author: ["author"], auditor: ["auditor"] },
  });
  const ids = [id, await author.id(), await auditor.id()];
  // A search stores what the replica holds, which would otherwise meet the table without its key.
  await admin.get("/calls");
  const began = performance.now();
  await fill(product, ids);
  const fillSeconds = (performance.now() - began) / 1000;

  const day = (share: number) => new Date(START + share * YEAR_MS).toISOString().slice(0, 10);
  const periods = [{}, { from: day(0.5) }, { to: day(0.5) }, { from: day(0.2), to: day(0.2) }, { to: day(-0.1) }];
  const times: { query: string; ms: number; found: number }[] = [];
  for (const command of ["", "common", "tool_7", "rare", "never_called"])
    for (const member of ["", author.email, ids[2], crypto.randomUUID()])
      for (const outcome of ["", "ok", "policy_denied", "conflict", "too_large"])
        for (const period of periods) {
          const filter = Object.entries({ command, member, outcome, ...period }).filter(([, value]) => value);
          const query = new URLSearchParams(filter).toString();
          const at = performance.now();
          const { items } = await admin.get(`/calls?${query}`);
          times.push({ query, ms: performance.now() - at, found: items.length });
        }
  const found = (query: object) => times.find((one) => one.query === new URLSearchParams(query).toString()).found;
  const asked = [{ command: "common" }, { command: "rare" }, { command: "common", member: author.email }];
  expect(asked.map(found)).toEqual([50, 9, 0]);

  const counting = performance.now();
  await admin.get("/calls/usage?by=both");
  const all = times.map(({ ms }) => ms);
  const slowest = times.find(({ ms }) => ms === Math.max(...all));
  report({
    Records: RECORDS,
    "Seconds to fill": Math.round(fillSeconds),
    "Searches, each made once": times.length,
    "Of those, with no match": times.filter(({ found }) => found === 0).length,
    "Median, ms": Math.round(percentile(all, 0.5)),
    [`Slowest, ms (${slowest.query})`]: Math.round(slowest.ms),
    "Use of 30 days by command and team, ms": Math.round(performance.now() - counting),
  });
  score(`The slowest first page of ${RECORDS.toLocaleString("en")} calls`, slowest.ms, { most: 1_000, unit: " ms" });
});
