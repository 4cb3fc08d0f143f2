// How a service checks Countersign's approval statement. docs/approval-statement.md explains each step.
import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { createRemoteJWKSet, jwtVerify } from "jose";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");

/** `JSON.parse` rounds an integer above 2^53, so a call that holds one is refused. */
export const toolInput = (args = {}) => sha256(canonicalize(args));
export const httpInput = (method, path, body = "") => sha256(`${method}\n${path}\n${sha256(body)}`);

/** Gives a function that throws unless a call was approved and has not run yet. */
export function approvalChecker({ issuer, tenantId, audience }) {
  const keys = createRemoteJWKSet(new URL("/jwks", issuer));
  // A real service keeps these in its database, in the transaction that does the work.
  const spent = new Set();
  return async (headers, tool, input) => {
    const expected = { issuer, audience, typ: "countersign-approval+jwt", algorithms: ["ES256"] };
    const { payload } = await jwtVerify(headers["countersign-approval"] ?? "", keys, expected);
    if (payload.tenant.id !== tenantId) throw new Error("Another tenant approved this.");
    if (payload.tool !== tool || payload.input !== input) throw new Error("Another call was approved.");
    if (spent.has(payload.request)) throw new Error("This approval has been spent.");
    spent.add(payload.request);
    return payload;
  };
}
