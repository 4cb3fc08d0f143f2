import { randomBytes } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { VERSION } from "#core";
import { identifier, type Queries, SCHEMAS, sql, type Table, tenantTables, withSchemaLock } from "#db";
import { readOwnerConfig } from "#gateway";
import { allTenantIds } from "#identity";
import { asOwner, type Output, print, requireParent } from "./operate.ts";
import { PSQL_FLAGS, runTool } from "./postgres-tools.ts";

export const BACKUP_HEADER = "-- Countersign backup, format 1";

const quoted = (...names: string[]): string => identifier(...names).compile().text;

/** A psql script that prints each table as pg_dump would, reading as one tenant after another. */
function* copyScript(snapshot: string, tables: Table[], tenantIds: string[]): Generator<string> {
  yield `begin isolation level repeatable read read only; set transaction snapshot '${snapshot}';
    set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0;
    set local datestyle = iso; set local intervalstyle = postgres; set local extra_float_digits = 3;\n`;
  for (const { schema, name, columns } of tables) {
    const [table, list] = [quoted(schema, name), columns.map((column) => quoted(column.name)).join(", ")];
    yield `\\echo 'COPY ${table} (${list}) FROM stdin;'\n`;
    // The owner may be a superuser, who bypasses row-level security, so the query names the tenant too.
    for (const id of tenantIds)
      yield `set local countersign.tenant = '${id}'; copy (select ${list} from ${table} where tenant_id = '${id}') to stdout;\n`;
    yield "\\echo '\\\\.'\n";
  }
}

/**
 * Forced row-level security binds the owner too, so pg_dump can read no tenant's rows without a role that bypasses it.
 * It dumps the rest, and the rows are copied in the same snapshot. The script commits only at its very end.
 */
async function* dump(tx: Queries, ownerUrl: string): AsyncGenerator<Buffer | string> {
  await tx.run(sql`set local idle_in_transaction_session_timeout = 0`);
  const { snapshot } = await tx.one<{ snapshot: string }>(sql`select pg_export_snapshot() as snapshot`);
  const tables = (await tenantTables(tx)).filter(({ schema }) => schema === "tenant");
  const tenantIds = await allTenantIds(tx);
  const section = (name: string): AsyncGenerator<Buffer> =>
    runTool("pg_dump", ownerUrl, [
      `--section=${name}`,
      `--snapshot=${snapshot}`,
      "--encoding=UTF8",
      "--no-owner",
      "--no-privileges",
      "--no-publications",
      "--no-subscriptions",
      "--no-tablespaces",
      ...SCHEMAS.map((schema) => `--schema=${schema}`),
      ...tables.map(({ schema, name }) => `--exclude-table-data=${quoted(schema, name)}`),
    ]);
  yield `${BACKUP_HEADER}, made by version ${VERSION} at ${new Date().toISOString()}\nBEGIN;\n`;
  yield* section("pre-data");
  yield* section("data");
  yield* runTool("psql", ownerUrl, PSQL_FLAGS, copyScript(snapshot, tables, tenantIds));
  yield* section("post-data");
  yield "COMMIT;\n";
}

/** The backup is written under a temporary name, and renamed only when it is complete. */
export async function backUp(to: string, options: Output): Promise<void> {
  const { MIGRATION_DATABASE_URL: ownerUrl } = readOwnerConfig(process.env);
  const file = resolve(to);
  if (existsSync(file)) throw new Error(`${file} exists. Name a file that does not.`);
  requireParent(file);
  const partial = `${file}.${randomBytes(4).toString("hex")}.partial`;
  const write = (tx: Queries): Promise<void> =>
    pipeline(dump(tx, ownerUrl), createGzip(), createWriteStream(partial, { mode: 0o600, flush: true }));
  try {
    await asOwner(ownerUrl, (db) => withSchemaLock(ownerUrl, () => db.withoutTenant("read", write)));
    await rename(partial, file);
  } finally {
    await rm(partial, { force: true });
  }
  print(options, [{ file }, `Backed up to ${file}. It can be used only with today's SECRET_KEY.`]);
}
