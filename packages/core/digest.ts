import { createHash } from "node:crypto";
import canonicalize from "canonicalize";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function digestOf(value: object): string {
  return sha256(canonicalJson(value));
}
