import { MAX_CONNECTOR_ATTACHMENTS, Refusal } from "#core";
import { type Database, sql } from "#db";
import { countAttempt, isSuspended, refuseIfSuspended, tenantById } from "#identity";
import type { Ledger } from "#ledger";
import type { Holder } from "./exchange.ts";
import { parseConnectorToken } from "./token.ts";

/** Checks the token of a connector that wants to attach. The refusal does not say whether its tenant exists. */
export async function signIn(db: Database, token: string): Promise<Holder> {
  const parsed = parseConnectorToken(token);
  const found =
    parsed &&
    (await db.withTenant(parsed.tenantId, "cache", (tx) =>
      tx.maybeOne<Omit<Holder, "tenantSlug">>(sql`
        select tenant_id, id as connector_id, name from tenant.connectors where secret_hash = ${parsed.secretHash}`),
    ));
  if (!found) throw new Refusal("unauthenticated", "This needs a connector's token that has not been revoked.");
  const { tenantId, connectorId } = found;
  await refuseIfSuspended(db.directory, tenantId);
  await countAttempt(db.directory, `link ${connectorId}`, MAX_CONNECTOR_ATTACHMENTS, "links of this connector");
  return { ...found, tenantSlug: (await tenantById(db.directory, tenantId)).slug };
}

/** Whether the token is still good and its tenant active, by a read of the ledger's head that begins after this call. */
export async function isStanding(ledger: Ledger, { tenantId, connectorId }: Holder): Promise<boolean> {
  const head = await ledger.head(tenantId);
  const standing = await ledger.cached({ tenantId, head }, "connectors", async (tx) =>
    (await isSuspended(tx, tenantId)) ? [] : tx.all<{ id: string }>(sql`select id from tenant.connectors`),
  );
  return standing.some(({ id }) => id === connectorId);
}
