import { ApiError, apiWith } from "../api/client.ts";
import type { Me } from "../api/shapes.ts";
import type { DecisionIntent } from "../session/oauth.ts";
import { signIn, type Token } from "../session/oauth.ts";
import type { Start } from "../session/start.ts";
import { type Slot, slot } from "../session/storage.ts";
import { decisionToken, findDecisionToken } from "../session/tokens.ts";
import { signDecision } from "./passkey.ts";

/** How an attempt to decide ended. */
export type Outcome = { recorded: DecisionIntent["decision"] } | { failure: Error } | { readyToSign: true };

/** The outcome of a decision that was sent on the way back from signing in, until its page has shown it. */
export const resumed: Map<string, Outcome> = new Map();

/** An unsent comment is kept through a cancelled sign-in, the Back button and a reload. */
export const unsentComment = (memberId: string, approvalId: string): Slot<string> =>
  slot(`comment.${memberId}.${approvalId}`);

async function record(token: Token, intent: DecisionIntent): Promise<Outcome> {
  const { memberId, approvalId, decision, digest, comment } = intent;
  try {
    const passkey = intent.withPasskey ? await signDecision(token, intent) : undefined;
    await apiWith(token).call("POST /approvals/:id/decisions", {
      params: { id: approvalId },
      body: { decision, digest, comment, passkey },
    });
  } catch (error) {
    if (error instanceof Error) return { failure: error };
    throw error;
  }
  unsentComment(memberId, approvalId).clear();
  return { recorded: decision };
}

/** Sends the decision or, with no token that may decide, saves it and goes to the sign-in page. */
export async function decide(me: Me, intent: DecisionIntent): Promise<Outcome> {
  const token = await findDecisionToken();
  const outcome = token && (await record(token, intent));
  const refused =
    outcome && "failure" in outcome && outcome.failure instanceof ApiError && outcome.failure.status === 401;
  if (outcome && !refused) return outcome;
  return signIn({ tenant: me.tenant.slug, toDecide: true, email: me.email, intent });
}

export async function resumeDecision({ me, waiting }: Start): Promise<void> {
  if (!waiting) return;
  const { intent, cancelled } = waiting;
  const token = decisionToken();
  const give = (outcome: Outcome): void => void resumed.set(intent.approvalId, outcome);
  if (cancelled || !token) {
    give({ failure: new Error("The sign-in was not completed. Choose again when you are ready.") });
  } else if (intent.memberId !== me.id) {
    give({ failure: new Error(`Another member made that choice, and you signed in as ${me.email}.`) });
  } else if (intent.withPasskey) {
    // A browser starts a WebAuthn ceremony only from a click on the page itself.
    give({ readyToSign: true });
  } else {
    give(await record(token, intent));
  }
}
