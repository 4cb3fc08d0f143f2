// The owner's work. A superuser is not bound by row-level security, so each statement names its tenant.
import { REENCRYPTION_BATCH_ROWS } from "#core";
import { type Database, identifier, NOTHING, type Queries, type Sql, sql, tenantTables } from "#db";
import { prefixOf } from "./sealing.ts";
import type { StorageKeys } from "./storage-keys.ts";

/** Rows whose column is sealed under a storage key. */
export interface SealedPlace {
  name: string;
  table: Sql;
  column: Sql;
  /** Narrows the rows. It begins with `and`. */
  only: Sql;
}

const place = (schema: string, table: string, column: string, only = NOTHING): SealedPlace => ({
  name: `${schema}.${table}.${column}`,
  table: identifier(schema, table),
  column: identifier(column),
  only,
});

export const DIRECTORY_PLACE: SealedPlace = place("directory", "oauth_artefacts", "sealed");

/** Found by name, so that a new table is not missed. Kept answers are sealed under keys of their own. */
export async function tenantPlaces(queries: Queries): Promise<SealedPlace[]> {
  const named = (await tenantTables(queries))
    .filter(({ name }) => name !== "kept_answers")
    .flatMap(({ schema, name, columns }) =>
      columns.filter((column) => column.name.startsWith("sealed")).map((column) => place(schema, name, column.name)),
    );
  return [...named, place("tenant", "provider_texts", "text", sql`and kind = 'secret'`)];
}

export const ofTenant = (all: SealedPlace, tenantId: string): SealedPlace => ({
  ...all,
  only: sql`${all.only} and tenant_id = ${tenantId}`,
});

const notUnder = (generation: number, { table, column, only }: SealedPlace): Sql =>
  sql`from ${table} where not starts_with(${column}, ${prefixOf(generation)}) ${only}`;

export async function countNotUnder(queries: Queries, generation: number, where: SealedPlace): Promise<number> {
  return (await queries.one<{ count: number }>(sql`select count(*) ${notUnder(generation, where)}`)).count;
}

/**
 * Seals a place's values under the current key, a few in each transaction, and gives their number. It waits for no row:
 * one that is locked stays as it is, and so does one that does not open.
 */
export async function reencrypt(
  db: Database,
  keys: StorageKeys,
  where: SealedPlace,
  tenantId?: string,
): Promise<number> {
  const { generation } = await keys.current();
  const unreadable: string[] = [];
  let changed = 0;
  async function batch(tx: Queries): Promise<boolean> {
    // With the tenant's lock, no change can read a value before this and store a copy of it afterwards.
    if (tenantId) await tx.run(sql`select from tenant.ledger_heads where tenant_id = ${tenantId} for update`);
    const rows = await tx.all<{ place: string; sealed: string }>(sql`
      select ctid::text as place, ${where.column} as sealed ${notUnder(generation, where)}
        and ${where.column} <> all(${unreadable}) limit ${REENCRYPTION_BATCH_ROWS} for no key update skip locked`);
    const [places, values]: [string[], string[]] = [[], []];
    for (const { place, sealed } of rows) {
      const value = await keys.open(sealed).catch(() => undefined);
      if (value === undefined) unreadable.push(sealed);
      else {
        places.push(place);
        values.push(await keys.seal(value));
      }
    }
    changed += await tx.run(sql`
      update ${where.table} set ${where.column} = (${values}::text[])[array_position(${places}::tid[], ctid)]
      where ctid = any(${places}::tid[])`);
    // After a further rotation, what is sealed here would be found again for ever.
    return rows.length === REENCRYPTION_BATCH_ROWS && (await keys.current()).generation === generation;
  }
  for (let more = true; more; )
    more = await (tenantId ? db.withTenant(tenantId, "write", batch) : db.withoutTenant("write", batch));
  return changed;
}
