import { randomUUID } from "node:crypto";
import { type JWK, SignJWT } from "jose";
import { IDENTITY_HEADER_SECONDS, type Principal } from "#core";
import type { ProviderContext } from "../context.ts";

export type Acting = Pick<Principal, "memberId" | "tenantSlug" | "kind" | "name" | "email" | "roles">;

/** Signs the JWT that tells one service which member is acting. Its type and audience make it useless elsewhere. */
export function signIdentity({ origin, keyring }: ProviderContext, audience: string, member: Acting): Promise<string> {
  const key = keyring.signing.current.tokens[0] as JWK;
  const { memberId, tenantSlug: tenant, kind, name, email, roles } = member;
  return new SignJWT({ tenant, kind, name, email, roles })
    .setProtectedHeader({ alg: "ES256", kid: key.kid as string, typ: "countersign-identity+jwt" })
    .setIssuer(origin)
    .setSubject(memberId)
    .setAudience(audience)
    .setJti(randomUUID())
    .setIssuedAt()
    .setExpirationTime(`${IDENTITY_HEADER_SECONDS}s`)
    .sign(key);
}

export const IDENTITY_HEADER = "countersign-identity";
