// What an auditor brings beside the bundle. Each parser takes a file's name and its bytes.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { JSONWebKeySet } from "jose";
import { z } from "zod";
import { Refusal } from "#core";
import { ConsistencyProof } from "#proof";

/** A checkpoint that was kept apart from the bundle. */
export interface KeptCheckpoint {
  file: string;
  jws: string;
}

export interface Trusted {
  keys: JSONWebKeySet;
  kept: KeptCheckpoint[];
  /** These need no trust: a false one fails. */
  consistency?: ConsistencyProof[];
  /** In PEM or DER, of the timestamp authority or of one who vouches for it. */
  certificate?: Uint8Array;
}

function parsed<T>(shape: z.ZodType<T>, bytes: Uint8Array, complaint: string): T {
  try {
    return shape.parse(JSON.parse(legacyHookDecode(bytes)));
  } catch {
    throw new Refusal("invalid_input", complaint);
  }
}

/** Two kept copies that were merged list a key twice, and a signature must find one key. */
const KeySet = z
  .object({ keys: z.array(z.looseObject({ kty: z.string() })) })
  .transform(({ keys }) => ({ keys: [...new Map(keys.map((key) => [`${key.kid} ${key.x} ${key.y}`, key])).values()] }));

export const parseKeys = (file: string, bytes: Uint8Array): JSONWebKeySet =>
  parsed(KeySet, bytes, `${file} is not a key set. Save /.well-known/countersign-receipt-keys.json from the server.`);

const Answer = z.object({ checkpoint: z.string() });
const Wrapped = z.union([z.object({ data: Answer }).transform(({ data }) => data), Answer]);

/** A file holds a bare JWS, a webhook's body, or the answer of `GET /ledger/checkpoint`. */
export function parseCheckpoint(file: string, bytes: Uint8Array): KeptCheckpoint {
  const jws = legacyHookDecode(bytes).trim();
  if (/^[\w-]+\.[\w-]+\.[\w-]+$/.test(jws)) return { file, jws };
  const complaint = `${file} holds no checkpoint: neither a JWS, nor JSON with data.checkpoint.`;
  return { file, jws: parsed(Wrapped, bytes, complaint).checkpoint };
}

export const parseConsistency = (file: string, bytes: Uint8Array): ConsistencyProof =>
  parsed(
    ConsistencyProof,
    bytes,
    `${file} holds no consistency proof. Save the answer of GET /api/v1/ledger/consistency.`,
  );
