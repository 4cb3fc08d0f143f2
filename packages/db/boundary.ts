import { readdir } from "node:fs/promises";
import type { Database } from "./database.ts";
import { MUTABLE } from "./privileges.ts";
import { sql } from "./sql.ts";

/** Finds each way in which Postgres would let this role cross the tenant boundary or rewrite a record. */
const FAULTS = sql`
  with tables as (
    select oid, oid::regclass::text as name, relkind, relrowsecurity, relforcerowsecurity, reloptions,
      (select attnum from pg_attribute where attrelid = pg_class.oid and attname = 'tenant_id') as tenant_column
    from pg_class where relnamespace = to_regnamespace('tenant') and relkind in ('r', 'p', 'v', 'm')
  )
  select format('role %s is, or can become, a superuser or a role with BYPASSRLS (%s)', current_user, rolname) as fault
    from pg_roles where (rolsuper or rolbypassrls) and pg_has_role(oid, 'member')
  union all select format('role %s owns, or can become the owner of, %s', current_user, oid::regclass)
    from pg_class where relnamespace in (to_regnamespace('tenant'), to_regnamespace('directory'))
      and relkind in ('r', 'p') and pg_has_role(relowner, 'member')
  union all select format('table %s does not force row-level security', name)
    from tables where relkind <> 'v' and not (relrowsecurity and relforcerowsecurity)
  union all select format('table %s has no restrictive tenant policy', name)
    from tables where relkind <> 'v' and not exists (
      select from pg_policy where polrelid = tables.oid and not polpermissive and polcmd = '*' and polroles = '{0}'
        and polwithcheck is null and pg_get_expr(polqual, polrelid) ~ '^[(]tenant_id = (tenant[.])?current_id[(][)][)]$')
  union all select format('view %s is not security_invoker', name)
    from tables where relkind = 'v' and not coalesce(reloptions && '{security_invoker=true,security_invoker=on}', false)
  union all select format('function %s is SECURITY DEFINER', oid::regprocedure)
    from pg_proc where prosecdef and pronamespace in (to_regnamespace('tenant'), to_regnamespace('directory'))
  union all select format('key %s of %s does not begin with the tenant', indexrelid::regclass, name)
    from tables join pg_index on indrelid = tables.oid where indisunique and indkey[0] is distinct from tenant_column
  union all select format('reference %s of %s does not begin with the tenant', conname, name)
    from tables join pg_constraint on conrelid = tables.oid
    where contype = 'f' and conkey[1] is distinct from tenant_column
  union all select format('role %s may delete recent rows of %s', current_user, name)
    from tables where name = 'tenant.access_log' and not exists (
      select from pg_policy where polrelid = tables.oid and polname = 'keeps_recent' and not polpermissive)
  union all select format('table %s does not check changes of state', name)
    from tables where name = 'tenant.approvals' and not exists (
      select from pg_trigger where tgrelid = tables.oid and tgname = 'allowed_changes' and tgenabled in ('O', 'A'))
  union all select format('role %s may truncate %s', current_user, name)
    from tables where has_table_privilege(oid, 'truncate')
  union all select format('role %s may update or delete rows of %s', current_user, name)
    from tables where relkind <> 'v' and name <> all(${Object.keys(MUTABLE)})
      and (has_any_column_privilege(oid, 'update') or has_table_privilege(oid, 'delete'))`;

async function checkMigrated(db: Database, directory: string): Promise<void> {
  const { readable } = await db.directory.one<{ readable: boolean }>(sql`
    select exists (
      select from pg_class where relnamespace = to_regnamespace('directory') and relname = 'migrations'
        and has_schema_privilege(relnamespace, 'usage') and has_table_privilege(oid, 'select')) as readable`);
  const applied = readable ? await db.directory.all<{ name: string }>(sql`select name from directory.migrations`) : [];
  const missing = (await readdir(directory)).find((file) => !applied.some(({ name }) => file === `${name}.sql`));
  if (missing) throw new Error(`The database of DATABASE_URL lacks migration ${missing}. Run: countersign migrate`);
}

async function checkNotRestored(db: Database): Promise<void> {
  const home = await db.directory.maybeOne(sql`
    select mark from directory.home
    where mark = to_regtype('directory.home_mark') and tenants = to_regclass('directory.tenants')`);
  if (home) return;
  throw new Error(
    "The database of DATABASE_URL was restored from a backup, and would run again what has run since. Run: countersign after-restore",
  );
}

/** Refuses a database that is not migrated, that is fresh from a backup, or in which Postgres would not hold the tenant boundary. */
export async function checkBoundary(db: Database, migrationsDirectory: string): Promise<void> {
  await checkMigrated(db, migrationsDirectory);
  const faults = (await db.directory.all<{ fault: string }>(FAULTS)).map(({ fault }) => fault);
  if (faults.length > 0) {
    throw new Error(`DATABASE_URL is not safe to serve from: ${faults.slice(0, 5).join("; ")}.`);
  }
  await checkNotRestored(db);
}
