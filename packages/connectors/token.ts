import { randomBytes } from "node:crypto";
import { isId, sha256 } from "#core";

/** A token names its tenant, since the link's address does not. Only its hash is stored. */
export function newConnectorToken(tenantId: string): { token: string; secretHash: string } {
  const token = `cs_connector_${tenantId}_${randomBytes(32).toString("base64url")}`;
  return { token, secretHash: sha256(token) };
}

/** Where to look a token up, if it has the form of a connector's. */
export function parseConnectorToken(token: string): { tenantId: string; secretHash: string } | undefined {
  const tenantId = /^cs_connector_([\da-f-]{36})_[\w-]{43}$/.exec(token)?.[1];
  return tenantId && isId(tenantId) ? { tenantId, secretHash: sha256(token) } : undefined;
}
