import type { Mapping, Policy } from "#api";
import { CATALOG_URI } from "#catalog";
import { type Actor, digestOf, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

/** What a mapping needs to know of its provider. */
export interface Service {
  id: string;
  kind: string;
  policy: Policy;
  names: Record<string, string>;
  entries: { kind: string; key: string; givenName: string; fields: string[] | null }[];
}

/** Refuses a name that no provider has. */
export type RequireService = (tx: Tx, name: string) => Promise<Service>;

export interface Stored {
  provider: string;
  mapping: Mapping;
}

/** Finds an operation by the service's own key, which survives renaming, or by its command's name. */
export function operationOf(
  { entries, names }: Service,
  wanted: string | undefined,
): { key: string; names: [string, string]; fields: string[] | null } | undefined {
  const nameOf = ({ key, givenName }: Service["entries"][number]): string =>
    (Object.hasOwn(names, key) && names[key]) || givenName;
  const entry = entries.find((one) => one.kind === "command" && [one.key, nameOf(one)].includes(wanted as string));
  return entry && { key: entry.key, names: [nameOf(entry), entry.givenName], fields: entry.fields };
}

const subjectOf = (provider: string): string => `${CATALOG_URI}mappings/${provider}`;

export function listMappings(tx: Tx): Promise<Stored[]> {
  return tx.all(sql`
    select p.name as provider, m.mapping from tenant.mappings m join tenant.providers p on p.id = m.provider_id
    order by p.name`);
}

export async function saveMapping(tx: WriteTx, by: Actor, id: string, { provider, mapping }: Stored): Promise<void> {
  const changed = await tx.run(sql`
    insert into tenant.mappings as known (provider_id, mapping) values (${id}, ${mapping})
    on conflict (tenant_id, provider_id) do update set mapping = excluded.mapping where known.mapping <> excluded.mapping`);
  if (changed > 0)
    await append(tx, by, {
      type: "mapping.changed",
      subject: subjectOf(provider),
      data: { digest: digestOf(mapping) },
    });
}

export async function removeMapping(tx: WriteTx, by: Actor, id: string, provider: string): Promise<void> {
  if ((await tx.run(sql`delete from tenant.mappings where provider_id = ${id}`)) === 0)
    throw new Refusal("not_found", "This provider has no mapping.");
  await append(tx, by, { type: "mapping.removed", subject: subjectOf(provider) });
}
