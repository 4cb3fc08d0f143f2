import type { Me } from "../api/shapes.ts";
import { leaveFor } from "./leave.ts";
import { discover, revoke, SIGN_OUT_PATH, type Token } from "./oauth.ts";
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

const live = (token: Token | undefined): Token | undefined =>
  token && token.expiresAt - EXPIRY_MARGIN_MS > Date.now() ? token : undefined;

export const decisionToken = (): Token | undefined => live(deciding);

export const currentToken = (): Token | undefined => live(seat.read()?.token) ?? decisionToken();

/** The tenant that this tab last signed in to. */
export const currentTenant = (): string | undefined => seat.read()?.tenant;

export async function keepToken(token: Token, me: Me): Promise<void> {
  const before = seat.read();
  const stays = token.canDecide && before?.memberId === me.id;
  if (token.canDecide) deciding = token;
  const stored = token.canDecide ? undefined : token;
  seat.write({ tenant: me.tenant.slug, memberId: me.id, token: stays ? before.token : stored });
  // Revoke the replaced token now, since signing out could not. If this fails, it expires within the hour.
  if (!stays && before?.token) await revoke(before.token).catch(() => {});
}

export function dropToken({ value }: Token): void {
  const held = seat.read();
  if (held?.token?.value === value) seat.write({ ...held, token: undefined });
  if (deciding?.value === value) deciding = undefined;
}

/** Ends this tab's tokens and the browser's session, so that the next visit asks for a password. */
export async function signOut(): Promise<void> {
  const tokens = [seat.read()?.token, deciding].filter((token) => token !== undefined);
  const [ended] = await Promise.all([fetch("/sign-out", { method: "POST" }), ...tokens.map(revoke)]);
  if (!ended.ok) throw new Error("The server did not end the session.");
  deciding = undefined;
  sessionStorage.clear();
  // The session's cookie is the issuer's, and a browser sends it with no POST from `localhost`.
  const { issuer } = await discover();
  if (issuer !== location.origin) await leaveFor(issuer + SIGN_OUT_PATH, "replace");
}
