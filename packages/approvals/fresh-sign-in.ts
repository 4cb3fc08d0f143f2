import { DECIDE_SCOPE, type Principal, Refusal } from "#core";

/** Deciding, and enrolling the passkey that decides, need a sign-in made just now in a client of ours. */
export function requireFreshSignIn(by: Principal): void {
  if (by.client.trusted && by.scopes.includes(DECIDE_SCOPE)) {
    // The token was good when the request began, and its body may have come much later.
    if (by.expiresAt > new Date()) return;
    throw new Refusal("unauthenticated", "The token has expired. Sign in again.");
  }
  throw new Refusal(
    "not_eligible",
    "This token cannot do that: it needs the scope approvals:decide, which the console and the CLI get by asking you to sign in again.",
  );
}
