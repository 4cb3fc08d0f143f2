import canonicalize from "canonicalize";

// The digests of packages/core, by Web Crypto, which is all that a browser has.

export const hex = (bytes: ArrayBuffer): string =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

export const sha256 = async (text: string): Promise<string> =>
  hex(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));

export const digestOf = (value: object): Promise<string> => sha256(canonicalize(value) ?? "");
