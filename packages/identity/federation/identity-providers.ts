import { randomUUID } from "node:crypto";
import type { IdentityProviderSettings } from "#api";
import { type Actor, digestOf, isId, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

export interface SavedIdentityProvider {
  id: string;
  settings: IdentityProviderSettings;
  sealedSecret: string;
}

export interface ActiveIdentityProvider extends SavedIdentityProvider {
  passwords: boolean;
}

export const identityProviderUri = (id: string): string => `countersign://identity-providers/${id}`;

const SAVED = sql`select id, settings, sealed_secret from tenant.identity_providers`;

export async function requireIdentityProvider(tx: Tx, id: string): Promise<SavedIdentityProvider> {
  const idp = isId(id) && (await tx.maybeOne<SavedIdentityProvider>(sql`${SAVED} where id = ${id}`));
  if (!idp) throw new Refusal("not_found", "There is no such configuration of an identity provider.");
  return idp;
}

export function latestIdentityProvider(tx: Tx): Promise<SavedIdentityProvider | undefined> {
  return tx.maybeOne(sql`${SAVED} order by created_at desc limit 1`);
}

export function activeIdentityProvider(tx: Tx): Promise<ActiveIdentityProvider | undefined> {
  return tx.maybeOne(sql`
    select id, settings, sealed_secret, passwords
    from tenant.sign_in_methods join tenant.identity_providers on id = provider_id`);
}

/** A secret is kept only for the same client at the same issuer, so nobody can have it sent elsewhere. */
async function keptSecret(tx: Tx, { issuer, clientId }: IdentityProviderSettings): Promise<string> {
  const earlier = await tx.maybeOne<SavedIdentityProvider>(sql`
    ${SAVED} where settings->>'issuer' = ${issuer} and settings->>'clientId' = ${clientId}
    order by created_at desc limit 1`);
  if (!earlier) throw new Refusal("invalid_input", "clientSecret: is required for a new issuer or client.");
  return earlier.sealedSecret;
}

/** Saves settings that can then be tested. They change nobody's access until they are activated. */
export async function saveIdentityProvider(
  tx: WriteTx,
  by: Actor,
  settings: IdentityProviderSettings,
  sealedSecret: string | undefined,
): Promise<string> {
  const id = randomUUID();
  await tx.run(sql`
    insert into tenant.identity_providers (id, settings, sealed_secret, created_at)
    values (${id}, ${settings}, ${sealedSecret ?? (await keptSecret(tx, settings))}, ${tx.now})`);
  const { settings: stored } = await requireIdentityProvider(tx, id);
  await append(tx, by, {
    type: "identity_provider.saved",
    subject: identityProviderUri(id),
    data: { settings: digestOf(stored) },
  });
  return id;
}
