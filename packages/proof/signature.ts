import { base64url, compactVerify, createLocalJWKSet, errors, type JSONWebKeySet } from "jose";
import type { z } from "zod";

/** A kind of signed statement. Its `typ` header keeps one kind from passing for another. */
export interface Statement<T> {
  readonly type: string;
  readonly payload: z.ZodType<T>;
}

/** A `fault` completes a sentence that starts with the statement's name. */
export type Opened<T> = { payload: T; fault?: undefined } | { payload?: undefined; fault: string };

function faultOf(error: unknown): string {
  if (error instanceof errors.JWKSNoMatchingKey) return "was signed by a key that is not in the key set";
  if (error instanceof errors.JWSSignatureVerificationFailed) return "has a signature that does not match";
  return "is not a compact JWS of JSON, signed with ES256 by a usable key";
}

/** Base64 decoders ignore white space and spare bits, which would let a signed file change and still verify. */
function isCanonical(part: string): boolean {
  try {
    return base64url.encode(base64url.decode(part)) === part;
  } catch {
    return false;
  }
}

export async function openStatement<T>(kind: Statement<T>, jws: string, keys: JSONWebKeySet): Promise<Opened<T>> {
  if (!jws.split(".").every(isCanonical)) return { fault: "is not a compact JWS" };
  try {
    const { payload, protectedHeader } = await compactVerify(jws, createLocalJWKSet(keys), { algorithms: ["ES256"] });
    if (protectedHeader.typ !== kind.type) return { fault: `is not of the type ${kind.type}` };
    const { data } = kind.payload.safeParse(JSON.parse(new TextDecoder().decode(payload)));
    return data === undefined ? { fault: `lacks the fields of a ${kind.type}` } : { payload: data };
  } catch (error) {
    return { fault: faultOf(error) };
  }
}
