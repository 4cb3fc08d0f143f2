import { DECIDE_SCOPE, type Principal, Refusal } from "#core";

/** Deciding, and enrolling the passkey that decides, need a sign-in made just now in a client of ours. */
export function requireFreshSignIn(by: Principal): void {
  if (by.client.trusted && by.scopes.includes(DECIDE_SCOPE)) return;
  throw new Refusal(
    "not_eligible",
    "This token cannot do that: it needs the scope approvals:decide, which the console and the CLI get by asking you to sign in again.",
  );
}
