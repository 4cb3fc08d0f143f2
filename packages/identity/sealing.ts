import { hkdfSync } from "node:crypto";
import { CompactEncrypt, type CompactJWEHeaderParameters, compactDecrypt, decodeProtectedHeader } from "jose";

const HEADER = { alg: "dir", enc: "A256GCM" };

/** A value that names no key is under the first storage key, as all were before there could be a second. */
const headerOf = (generation: number): CompactJWEHeaderParameters =>
  generation === 1 ? HEADER : { ...HEADER, kid: String(generation) };

/** What every value that is sealed under one storage key begins with. */
export const prefixOf = (generation: number): string =>
  `${Buffer.from(JSON.stringify(headerOf(generation))).toString("base64url")}..`;

/** What every sealed value begins with, under any key: the whole base64 groups before its header can differ. */
export const SEALED_PREFIX = prefixOf(1).slice(0, Math.floor((JSON.stringify(HEADER).length - 1) / 3) * 4);

export const generationOf = (sealed: string): number => Number(decodeProtectedHeader(sealed).kid ?? 1);

export function seal(key: Uint8Array, value: unknown, generation = 1): Promise<string> {
  return new CompactEncrypt(Buffer.from(JSON.stringify(value))).setProtectedHeader(headerOf(generation)).encrypt(key);
}

export async function open<T>(key: Uint8Array, sealed: string): Promise<T> {
  const { plaintext } = await compactDecrypt(sealed, key, { keyManagementAlgorithms: ["dir"] });
  return JSON.parse(Buffer.from(plaintext).toString());
}

export const deriveKey = (from: string | Uint8Array, use: string): Uint8Array =>
  new Uint8Array(hkdfSync("sha256", from, "", `countersign ${use}`, 32));
