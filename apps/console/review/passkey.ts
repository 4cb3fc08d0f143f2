import type { AuthenticationResponseJSON } from "@simplewebauthn/browser";
import type { Given } from "#api";
import { signStatement } from "../account/passkey-signature.ts";
import { apiWith } from "../api/client.ts";
import type { Token } from "../session/oauth.ts";

/** Signs the digest that is on the screen. */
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
  return signStatement(optionsJSON, { type: "countersign.decision.v1", approvalId, digest, decision });
}
