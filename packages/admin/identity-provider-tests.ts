import type { SignInMethods } from "#api";
import type { Command } from "#catalog";
import type { Principal } from "#core";
import type { Tx } from "#db";
import {
  activeIdentityProvider,
  barredMembers,
  finishTest,
  latestIdentityProvider,
  type RelyingParty,
  recentTest,
  type SavedIdentityProvider,
  saveCandidate,
  startTest,
} from "#identity";
import { routeCommand } from "#invoke";

const ACTION = "set up the identity provider";

/** Saving and trying a configuration change nobody's sign-in, so dual control holds back only its activation. */
export const identityProviderRouteCommands = (party: RelyingParty): Command[] => [
  routeCommand("POST /identity-provider/candidates", ACTION, async (by, { body }, { write }) => ({
    id: await saveCandidate(party, by, body, write),
  })),
  routeCommand("POST /identity-provider/candidates/:id/test", ACTION, async (by, { params }) => ({
    url: await startTest(party, by, params.id),
  })),
  routeCommand("POST /identity-provider/test-results", ACTION, (by, { body }, { write }) =>
    finishTest(party, by, body.query, write),
  ),
];

/** The active configuration and the one saved last, each with this member's own test of it. */
export async function viewSignInMethods(tx: Tx, { memberId }: Principal, callbackUrl: string): Promise<SignInMethods> {
  const [active, latest] = [await activeIdentityProvider(tx), await latestIdentityProvider(tx)];
  const withTest = async ({ id, settings }: SavedIdentityProvider): Promise<SignInMethods["active"]> => ({
    id,
    settings,
    test: (await recentTest(tx, id, memberId))?.report ?? null,
  });
  return {
    callbackUrl,
    passwords: active?.passwords ?? true,
    active: active ? await withTest(active) : null,
    candidate: latest && latest.id !== active?.id ? await withTest(latest) : null,
    removed: await barredMembers(tx),
  };
}
