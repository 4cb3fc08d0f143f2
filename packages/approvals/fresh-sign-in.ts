import { DECIDE_SCOPE, type Principal, Refusal } from "#core";

/** Deciding and changing one's passkeys need a recent sign-in through the console or the CLI. */
export function requireFreshSignIn(by: Principal): void {
  if (by.client.trusted && by.scopes.includes(DECIDE_SCOPE)) {
    // The token was checked when the HTTP request began, and may have expired while the body arrived.
    if (by.expiresAt > new Date()) return;
    throw new Refusal("unauthenticated", "The token has expired. Sign in again.");
  }
  throw new Refusal(
    "not_eligible",
    "This token cannot do that: it needs the scope approvals:decide, which the console and the CLI get by asking you to sign in again.",
    { forPeople: "This needs a fresh sign-in. Reload the page, and try again." },
  );
}
