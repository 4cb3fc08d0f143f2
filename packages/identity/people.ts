import type { KnownPerson } from "#api";
import { NOTHING, sql, type Tx } from "#db";

/** Everyone who is or was a member, or those of them with these ids. The record goes on naming a person who left. */
export function knownPeople(tx: Tx, ids?: string[]): Promise<KnownPerson[]> {
  return tx.all<KnownPerson>(sql`
    select id, name, email, removed_at is not null as "left" from tenant.members
    ${ids ? sql`where id = any(${ids})` : NOTHING} order by name, email, joined_at`);
}
