// Timestamps, as in RFC 3161. Their libraries are loaded on first use, because most processes never see one.
import type { StampedTime, TimestampCheck } from "./timestamp/check.ts";

export type { StampedTime, TimestampCheck };

/**
 * Whether an authority's whole reply stamps this file, and the authority is one of the certificates or is vouched for by
 * one. Each of those is a file in DER, or in PEM with any number of them. Revocation is not checked.
 */
export async function checkTimestamp(
  response: Uint8Array,
  file: Uint8Array,
  certificates: (string | Uint8Array)[],
): Promise<TimestampCheck> {
  return (await import("./timestamp/check.ts")).checkTrusted(response, file, certificates);
}

export interface TimestampQuery {
  body: Uint8Array;
  /** Checks all but whether anyone trusts the authority, and that the reply is to this very query. */
  check(response: Uint8Array): Promise<TimestampCheck>;
}

export async function timestampQuery(file: Uint8Array): Promise<TimestampQuery> {
  return (await import("./timestamp/check.ts")).queryFor(file);
}
