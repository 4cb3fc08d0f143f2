import {
  type AuthenticationResponseJSON,
  base64URLStringToBuffer,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
} from "@simplewebauthn/browser";
import { digestOf, hex } from "#api";
import { send } from "../api/client.ts";
import type { Token } from "../session/oauth.ts";
import { approvalPath } from "./load.ts";

/** An authenticator shows nothing of what it signs, so the page checks that it is the digest on the screen. */
export async function signDecision(
  token: Token,
  { approvalId, digest, decision }: { approvalId: string; digest: string; decision: string },
): Promise<AuthenticationResponseJSON> {
  const path = `${approvalPath(approvalId)}/passkey-options?decision=${decision}`;
  const optionsJSON = await send<PublicKeyCredentialRequestOptionsJSON>(token, "GET", path);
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
