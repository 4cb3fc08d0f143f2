import { type JWK, SignJWT } from "jose";
import { APPROVAL_STATEMENT_TYPE, type ApprovalStatement } from "#api";
import { APPROVAL_STATEMENT_SECONDS } from "#core";
import type { Attempt } from "#invoke";
import type { ProviderContext } from "../context.ts";
import type { Approved } from "../driver.ts";

/** What an attempt's statement says of its approval. Undefined for a call that nobody approved. */
export function approvedIn({ approvalId, approvers }: Attempt, tool: string): Approved | undefined {
  return approvalId && approvers ? { request: approvalId, approvers, tool } : undefined;
}

/** Its type and audience make it useless as anything else. */
export function signApproval(
  { origin, keyring }: ProviderContext,
  claims: Omit<ApprovalStatement, "iss" | "iat" | "exp">,
): Promise<string> {
  const key = keyring.signing.current.tokens[0] as JWK;
  return new SignJWT(claims)
    .setProtectedHeader({ alg: "ES256", kid: key.kid as string, typ: APPROVAL_STATEMENT_TYPE })
    .setIssuer(origin)
    .setIssuedAt()
    .setExpirationTime(`${APPROVAL_STATEMENT_SECONDS}s`)
    .sign(key);
}
