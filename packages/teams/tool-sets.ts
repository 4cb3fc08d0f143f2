import type { ToolSet } from "#api";
import { CATALOG_URI } from "#catalog";
import { type Actor, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

export type NamedToolSet = ToolSet & { name: string };

const subjectOf = (name: string): string => `${CATALOG_URI}tool-sets/${name}`;

export const listToolSets = (tx: Tx): Promise<NamedToolSet[]> =>
  tx.all(sql`select name, commands, groups from tenant.tool_sets order by name`);

export async function saveToolSet(tx: WriteTx, by: Actor, { name, commands, groups }: NamedToolSet): Promise<void> {
  await tx.run(sql`
    insert into tenant.tool_sets (name, commands, groups) values (${name}, ${commands}, ${groups})
    on conflict (tenant_id, name) do update set commands = excluded.commands, groups = excluded.groups`);
  await append(tx, by, { type: "tool_set.changed", subject: subjectOf(name), data: { commands, groups } });
}

export async function deleteToolSet(tx: WriteTx, by: Actor, name: string): Promise<void> {
  if ((await tx.run(sql`delete from tenant.tool_sets where name = ${name}`)) === 0)
    throw new Refusal("not_found", "There is no such tool set.");
  await append(tx, by, { type: "tool_set.deleted", subject: subjectOf(name) });
}
