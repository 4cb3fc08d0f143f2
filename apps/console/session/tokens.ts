import type { Me } from "../api/shapes.ts";
import { leaveFor } from "./leave.ts";
import { borrow, endLending, lend, noteSignIn } from "./lending.ts";
import { discover, revoke, SIGN_OUT_PATH, type Token } from "./oauth.ts";
import { endOtherTabs, endTab, endTabIfSignedOut, lastGrant, signedOut } from "./signed-out.ts";
import { slot } from "./storage.ts";

interface Seat {
  tenant: string;
  memberId: string;
  /** Never one that can decide. */
  token?: Token | undefined;
}

/** A token this close to its end might not last the request. */
const EXPIRY_MARGIN_MS = 10_000;

const seat = slot<Seat>("seat");
// In memory alone, because browsers write sessionStorage to disk, where an agent with a shell could find it.
let deciding: Token | undefined;
signedOut.addEventListener("abort", () => {
  deciding = undefined;
  endLending();
});

const live = (token: Token | undefined): Token | undefined =>
  token && token.expiresAt - EXPIRY_MARGIN_MS > Date.now() ? token : undefined;

export const decisionToken = (): Token | undefined => live(deciding);

lend((memberId) => (seat.read()?.memberId === memberId ? decisionToken() : undefined));

/** This tab's token that can decide or, failing that, the same member's from another tab. */
export async function findDecisionToken(): Promise<Token | undefined> {
  const held = seat.read();
  if (held && !decisionToken()) {
    const lent = await borrow(held.tenant, held.memberId);
    if (lent && !signedOut.aborted) deciding = lent;
  }
  return decisionToken();
}

export const currentToken = (): Token | undefined => live(seat.read()?.token) ?? decisionToken();

/** The tenant that this tab last signed in to. */
export const currentTenant = (): string | undefined => seat.read()?.tenant;

export async function keepToken(token: Token, me: Me): Promise<void> {
  if (signedOut.aborted) return;
  lastGrant.write(me.grantId);
  noteSignIn(me.tenant.slug, me.id, token);
  const before = seat.read();
  const stays = token.canDecide && before?.memberId === me.id;
  if (token.canDecide) deciding = token;
  const stored = token.canDecide ? undefined : token;
  seat.write({ tenant: me.tenant.slug, memberId: me.id, token: stays ? before.token : stored });
  // If this fails, the replaced token expires within the hour, or ends when the browser signs out.
  if (!stays && before?.token) await revoke(before.token).catch(() => {});
}

/** For a token that the server refused. */
export function dropToken({ value }: Token): void {
  void endTabIfSignedOut();
  const held = seat.read();
  if (held?.token?.value === value) seat.write({ ...held, token: undefined });
  if (deciding?.value === value) deciding = undefined;
}

/** Ends the browser's session and the tokens of all its tabs, and clears what the tabs have stored. */
export async function signOut(): Promise<void> {
  const tokens = [seat.read()?.token, deciding].filter((token) => token !== undefined);
  const [{ issuer }, ended] = await Promise.all([discover(), fetch("/sign-out", { method: "POST" })]);
  if (!ended.ok) throw new Error("The server did not end the session.");
  // The server finds a browser's tokens by a cookie, which may have been deleted.
  await Promise.all(tokens.map(revoke));
  endOtherTabs();
  endLending();
  if (issuer === location.origin) return endTab();
  // The cookies are the issuer's, and a browser sends them with no POST from `localhost`.
  sessionStorage.clear();
  addEventListener("pagehide", endTab);
  await leaveFor(issuer + SIGN_OUT_PATH, "replace");
}
