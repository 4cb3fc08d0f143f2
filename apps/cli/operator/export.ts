import { createHash, randomBytes } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { OPERATOR, TENANT_URI, VERSION } from "#core";
import { identifier, NOTHING, type Sql, sql, type Table, type Tx, tenantTables } from "#db";
import type { Services } from "#gateway";
import { namedTenant, SEALED_PREFIX, type Tenant } from "#identity";
import { append, signCheckpoint } from "#ledger";
import { type Output, operate, requireParent } from "./operate.ts";

type Column = Table["columns"][number];

const isSecret = ({ name }: Column): boolean => /^sealed|secret|^password_hash$/.test(name);

const sha256Of = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/** How a column is exported. Sealed values are withheld in any column, and bytes go to separate files. */
function exported({ name, type }: Column): Sql {
  const column = identifier(name);
  if (type === "bytea") return sql`'files/' || encode(sha256(${column}), 'hex') as ${column}`;
  if (type !== "text") return column;
  return sql`case when not starts_with(${column}, ${SEALED_PREFIX}) then ${column} end as ${column}`;
}

const listOf = (items: Sql[]): Sql =>
  items.reduce((all, item, index) => (index ? sql`${all}, ${item}` : item), NOTHING);

/** One row in memory can be a whole document, so a table that has such rows is read a few at a time. */
async function* rowsOf<T>(tx: Tx, { hasLongValues }: Table, query: Sql): AsyncGenerator<T> {
  await tx.run(sql`declare exported no scroll cursor for ${query}`);
  for (let more = true; more; ) {
    const rows = await tx.all<T>(hasLongValues ? sql`fetch 4 from exported` : sql`fetch 1000 from exported`);
    more = rows.length > 0;
    yield* rows;
  }
  await tx.run(sql`close exported`);
}

async function writeTable(tx: Tx, table: Table, folder: string): Promise<object> {
  const from = sql`from ${identifier(table.schema, table.name)} where tenant_id = ${tx.tenantId}`;
  // A search vector is derived from text that is exported.
  const kept = table.columns.filter((column) => !isSecret(column) && column.type !== "tsvector");
  const query = sql`select to_jsonb(one)::text as line from (select ${listOf(kept.map(exported))} ${from}) one`;
  const file = `tables/${table.schema}.${table.name}.jsonl`;
  const hash = createHash("sha256");
  let rows = 0;
  async function* lines(): AsyncGenerator<string> {
    for await (const { line } of rowsOf<{ line: string }>(tx, table, query)) {
      rows += 1;
      hash.update(line).update("\n");
      yield `${line}\n`;
    }
  }
  await pipeline(lines, createWriteStream(join(folder, file)));
  for (const { name } of kept.filter(({ type }) => type === "bytea")) {
    const originals = sql`select ${identifier(name)} as bytes ${from} and ${identifier(name)} is not null`;
    for await (const { bytes } of rowsOf<{ bytes: Buffer }>(tx, table, originals))
      await writeFile(join(folder, "files", sha256Of(bytes)), bytes);
  }
  const withheld = table.columns.filter((column) => !kept.includes(column)).map(({ name }) => name);
  return { file, rows, sha256: hash.digest("hex"), withheld };
}

async function writeExport({ db, ledger, keyring }: Services, tenant: Tenant, folder: string): Promise<void> {
  await ledger.write(tenant.id, (tx) => append(tx, OPERATOR, { type: "tenant.exported", subject: TENANT_URI }));
  const manifest = await db.withTenant(tenant.id, "read", async (tx) => {
    await tx.run(sql`set local timezone = 'UTC'`);
    const tables: object[] = [];
    for (const table of await tenantTables(tx)) tables.push(await writeTable(tx, table, folder));
    return { format: 1, version: VERSION, tenant, checkpoint: await signCheckpoint(tx, keyring.receipts), tables };
  });
  await writeFile(join(folder, "receipt-keys.json"), JSON.stringify(await keyring.receipts.published(), null, 2));
  await writeFile(join(folder, "manifest.json"), JSON.stringify(manifest, null, 2));
}

/** The export is written under a temporary name, and renamed only when it is complete. */
export function exportTenant(slug: string, to: string, options: Output): Promise<void> {
  const folder = resolve(to);
  if (existsSync(folder)) throw new Error(`${folder} exists. Name a folder that does not.`);
  requireParent(folder);
  return operate(options, async (services) => {
    const tenant = await namedTenant(services.db.directory, slug);
    const partial = `${folder}.${randomBytes(4).toString("hex")}.partial`;
    await mkdir(partial, { mode: 0o700 });
    try {
      for (const name of ["tables", "files"]) await mkdir(join(partial, name));
      await writeExport(services, tenant, partial);
      await rename(partial, folder);
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
    return [{ folder }, `Exported ${slug} to ${folder}. manifest.json lists what is there.`];
  });
}
