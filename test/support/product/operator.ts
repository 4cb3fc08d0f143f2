import { dirname } from "node:path";
import { expect } from "vitest";
import { findPostgres } from "../../../apps/cli/local/programs.ts";
import { callApi } from "../members/person.ts";
import { query } from "../services/database.ts";
import { runCli } from "./cli.ts";

/** Runs an operator's command that must succeed, and gives its answer. */
export async function operator(args: string[], env) {
  const { code, stdout, stderr } = await runCli([...args, "--json"], env);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Runs one that must fail, and gives what it says. */
export async function refused(args: string[], env) {
  const { code, stdout, stderr } = await runCli(args, env);
  expect(code, stdout).toBe(1);
  return stderr;
}

/** The environment of `migrate`, with Postgres's programs of the server's version on PATH. */
export async function ownerEnv({ ownerUrl, runtimeUrl }) {
  const [{ major }] = await query(ownerUrl, "select current_setting('server_version_num')::int / 10000 as major");
  const PATH = `${await findPostgres(major)}:${dirname(process.execPath)}`;
  return { PATH, MIGRATION_DATABASE_URL: ownerUrl, DATABASE_URL: runtimeUrl };
}

/** Every row of the three schemas as text, by table, read as the superuser. */
export async function everyRow(superuserUrl: string): Promise<Record<string, string[]>> {
  const tables = await query(
    superuserUrl,
    `select oid::regclass::text as name from pg_class
    where relkind = 'r' and relnamespace::regnamespace::text in ('tenant', 'directory', 'graphile_worker')`,
  );
  const selects = tables.map(
    ({ name }) => `select '${name}' as name, array(select to_jsonb(t)::text from ${name} t order by 1) as rows`,
  );
  return Object.fromEntries(
    (await query(superuserUrl, selects.join(" union all "))).map(({ name, rows }) => [name, rows]),
  );
}

export async function resolveLost(reviewer, id: string, outcome: "done" | "failed") {
  const token = await reviewer.apiToken("api approvals:decide");
  return callApi(reviewer.origin, token, "POST", `/approvals/${id}/resolution`, { outcome, comment: "Looked." });
}
