import canonicalize from "canonicalize";
import { sha256 } from "./sha256.ts";

/** The RFC 8785 form of a JSON value. */
export function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function digestOf(value: object): string {
  return sha256(canonicalJson(value));
}
