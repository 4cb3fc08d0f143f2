import { IDENTITY_GRACE_SECONDS, Refusal, SYSTEM } from "#core";
import { sql } from "#db";
import type { WriteTx } from "#ledger";
import { applyRoles } from "./admission.ts";
import { readGroups } from "./claims.ts";
import { endAccess, type Link, linkOf, sameGroups, scheduleCheck, secondsOn } from "./identities.ts";
import { activeIdentityProvider, type SavedIdentityProvider } from "./identity-providers.ts";
import type { RelyingParty } from "./relying-party.ts";
import { rolesFor } from "./settings.ts";

interface Verdict {
  dropped?: boolean;
  /** Missing if the identity provider could not be asked, or did not say. */
  groups?: string[] | undefined;
  sealedRefreshToken?: string | null;
}

/** Takes a check that is due and queues the next, so a second job for the same member finds nothing to do. */
async function claim(tx: WriteTx, memberId: string): Promise<{ link: Link; idp: SavedIdentityProvider } | undefined> {
  const [link, idp] = [await linkOf(tx, memberId), await activeIdentityProvider(tx)];
  if (!idp || !link?.checkAt || link.checkAt > tx.now) return undefined;
  if (link.accessUntil <= tx.now) {
    await endAccess(tx, SYSTEM, memberId, "unconfirmed");
    return undefined;
  }
  await scheduleCheck(tx, memberId, link.issuer, link.accessUntil);
  return { link, idp };
}

async function ask(party: RelyingParty, idp: SavedIdentityProvider, subject: string, token: string): Promise<Verdict> {
  const verdict: Verdict = {};
  try {
    const connection = await party.connect(idp);
    const tokens = await connection.refresh(token);
    if (!tokens) return { dropped: true };
    // A rotated token must be kept even if the groups cannot be read.
    verdict.sealedRefreshToken = await party.sealRefreshToken(tokens);
    verdict.groups = await readGroups(connection, tokens, subject);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    party.log.warn({ provider: idp.id, reason: error.message }, "an identity provider did not confirm a member");
  }
  return verdict;
}

/** Asks the identity provider whether a member still has an account, and in which groups. */
export async function checkIdentity(party: RelyingParty, tenantId: string, memberId: string): Promise<void> {
  const { ledger } = party.store;
  const due = await ledger.write(tenantId, (tx) => claim(tx, memberId));
  if (!due?.link.sealedRefreshToken) return;
  const { issuer, subject, sealedRefreshToken: used } = due.link;
  const token = await party.keyring.open<string>(used);
  const { dropped, groups, sealedRefreshToken } = await ask(party, due.idp, subject, token);
  await ledger.write(tenantId, async (tx) => {
    const idp = await activeIdentityProvider(tx);
    // Drop this answer if the member signed in, or the identity provider changed, while we were asking.
    // The tokens are compared, and not their sealed forms, which a rotation of the storage key changes.
    const held = (await linkOf(tx, memberId))?.sealedRefreshToken;
    if (!idp || !held || (await party.keyring.open(held)) !== token) return;
    if (dropped) return endAccess(tx, SYSTEM, memberId, "dropped");
    await tx.run(sql`
      update tenant.outside_identities set sealed_refresh_token = ${sealedRefreshToken ?? held},
        groups = coalesce(${groups}, groups),
        access_until = coalesce(${groups && secondsOn(tx, IDENTITY_GRACE_SECONDS)}, access_until)
      where issuer = ${issuer} and subject = ${subject}`);
    if (!groups) return;
    const hasOtherRoles = await applyRoles(tx, SYSTEM, memberId, rolesFor(idp.settings, groups));
    if (hasOtherRoles || !sameGroups(due.link.groups, groups)) await party.onRoles(tx, SYSTEM);
  });
}
