import { memberUri } from "#core";
import { sql, type Tx } from "#db";

/**
 * Who may not approve what the set-up's service account asks for: every admin, since any may hold its secret or write
 * its file, and whoever made it. Nobody, for another requester.
 */
export async function barredBySetUp(tx: Tx, requesterId: string): Promise<string[]> {
  const barred = await tx.all<{ id: string }>(sql`
    select id from tenant.members
    where exists (select from tenant.members where id = ${requesterId} and kind = 'service' and 'admin' = any(roles))
      and ('admin' = any(roles) or id::text = (
        select actor ->> 'member' from tenant.ledger where subject = ${memberUri(requesterId)} and type = 'member.joined'))`);
  return barred.map(({ id }) => id);
}
