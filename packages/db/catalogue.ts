import { JOB_SCHEMA } from "./privileges.ts";
import { sql } from "./sql.ts";
import type { Queries } from "./transaction.ts";

export const SCHEMAS = ["directory", "tenant", JOB_SCHEMA];

export interface Table {
  schema: "tenant" | "directory";
  name: string;
  /** Generated columns are left out. */
  columns: { name: string; type: string }[];
  /** The table has TOAST data. */
  hasLongValues: boolean;
}

/** Every table that holds tenants' rows, as Postgres lists them: export, erasure and backup cannot miss a new one. */
export function tenantTables(queries: Queries): Promise<Table[]> {
  return queries.all<Table>(sql`
    select relnamespace::regnamespace::text as schema, relname as name,
      (select json_agg(json_build_object('name', attname, 'type', atttypid::regtype::text) order by attnum)
        from pg_attribute where attrelid = pg_class.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
      coalesce(pg_relation_size(nullif(reltoastrelid, 0)) > 0, false) as has_long_values
    from pg_class
    where relnamespace in ('tenant'::regnamespace, 'directory'::regnamespace) and relkind = 'r'
      and exists (select from pg_attribute where attrelid = pg_class.oid and attname = 'tenant_id')
    order by 1, 2`);
}
