import { hexToBytes } from "@noble/hashes/utils.js";
import { base64url } from "jose";
import type { PasskeyProof } from "#api";
import { digestOf } from "#core";

/** What a reviewer's passkey signs. */
export interface DecisionStatement {
  approvalId: string;
  digest: string;
  /** A decision, or a finding on a call whose outcome was lost. */
  decision: "approve" | "reject" | "done" | "failed";
}

/** Loaded on first use, because the library is large and most processes never see a passkey. */
export const webauthn = (): Promise<typeof import("@simplewebauthn/server")> => import("@simplewebauthn/server");

export const challengeOf = (signed: object): string => base64url.encode(hexToBytes(digestOf(signed)));

/** The challenge includes the request's id, because a request that is asked for again has the same digest. */
export const decisionChallenge = ({ approvalId, digest, decision }: DecisionStatement): string =>
  challengeOf({ type: "countersign.decision.v1", approvalId, digest, decision });

/** Whether the passkey signed exactly this statement, with user verification. It works offline. */
export const verifyDecisionPasskey = (proof: PasskeyProof, statement: DecisionStatement): Promise<boolean> =>
  verifyAssertion(proof, decisionChallenge(statement));

export async function verifyAssertion(proof: PasskeyProof, challenge: string): Promise<boolean> {
  const { credentialId: id, publicKey, rpId, origin, ...response } = proof;
  const { verifyAuthenticationResponse } = await webauthn();
  try {
    const { verified } = await verifyAuthenticationResponse({
      response: { id, rawId: id, type: "public-key", response, clientExtensionResults: {} },
      expectedChallenge: challenge,
      expectedOrigin: origin,
      expectedRPID: rpId,
      // Each challenge can be used once, so a counter would add nothing.
      credential: { id, publicKey: new Uint8Array(base64url.decode(publicKey)), counter: 0 },
      requireUserVerification: true,
    });
    return verified;
  } catch {
    return false;
  }
}
