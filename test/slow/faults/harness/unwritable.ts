import { expect, vi } from "vitest";
import type { Product } from "../../../support/product/product.ts";

/**
 * A disk that is really full needs a mount, and so root, and fails only the few writes that extend a file. Instead a
 * trigger on each table raises the error that Postgres gives for ENOSPC, while a switch is on.
 */
const DISK = `
  create schema fault;
  create table fault.disk as select false as is_full;
  create function fault.write() returns trigger language plpgsql security definer as $$
  begin
    if (select is_full from fault.disk) then
      raise disk_full using message = format('could not extend file of %s: No space left on device', tg_table_name);
    end if;
    return new;
  end $$;
  do $$
  declare name text;
  begin
    for name in select oid::regclass from pg_class
      where relkind = 'r' and relnamespace::regnamespace::text in ('tenant', 'directory', 'graphile_worker')
    loop
      execute format('create trigger disk before insert or update on %s for each row execute function fault.write()', name);
    end loop;
  end $$`;

/** The ways in which a Postgres answers reads and fails writes, each with the SQLSTATE of such a write. */
const WAYS = {
  "read-only": {
    code: "25006",
    // As a managed Postgres does when its storage runs low.
    switch: (on: boolean) => [`alter system set default_transaction_read_only = ${on}`, "select pg_reload_conf()"],
  },
  full: { code: "53100", switch: (on: boolean) => [`update fault.disk set is_full = ${on}`] },
};

export type Unwritable = keyof typeof WAYS;

export const prepareDisk = (product: Product) => product.sql(DISK);

/** Resolves once a write fails with the right code, or works again. */
export async function setUnwritable(product: Product, how: Unwritable, on: boolean) {
  for (const statement of WAYS[how].switch(on)) await product.sql(statement);
  const write = () =>
    product.sql("update directory.tenants set name = name").then(
      () => "written",
      ({ code }) => code,
    );
  await vi.waitFor(async () => expect(await write()).toBe(on ? WAYS[how].code : "written"), { timeout: 30_000 });
}
