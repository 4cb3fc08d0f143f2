import { type AuthenticationResponseJSON, base64URLStringToBuffer, startAuthentication } from "@simplewebauthn/browser";
import type { Given } from "#api";
import { digestOf, hex } from "#api";
import { apiWith } from "../api/client.ts";
import type { Token } from "../session/oauth.ts";

/** An authenticator shows nothing of what it signs, so the page checks that it is the digest on the screen. */
export async function signDecision(
  token: Token,
  {
    approvalId,
    digest,
    decision,
  }: { approvalId: string; digest: string; decision: Given<"GET /approvals/:id/passkey-options", "query">["decision"] },
): Promise<AuthenticationResponseJSON> {
  const optionsJSON = await apiWith(token).call("GET /approvals/:id/passkey-options", {
    params: { id: approvalId },
    query: { decision },
  });
  const expected = await digestOf({ type: "countersign.decision.v1", approvalId, digest, decision });
  if (hex(base64URLStringToBuffer(optionsJSON.challenge)) !== expected) {
    throw new Error(
      "Your passkey was asked to sign something other than this request. Nothing was signed. Tell your operator.",
    );
  }
  return startAuthentication({ optionsJSON }).catch((cause) => {
    throw new Error("Your passkey did not sign. Try again or, if it is lost, ask an admin to reset your sign-in.", {
      cause,
    });
  });
}
