import { TextDecoder } from "@exodus/bytes/encoding.js";
import { checkDepth, LARGE_BYTES, MAX_JSON_DEPTH } from "#core";
import { inTurn, parseInPieces } from "#threads";
import { parseKeepingDigits } from "../big-integers.ts";
import type { ServiceClient } from "../driver.ts";
import { isJsonType } from "./json.ts";

const TEXTUAL = /^text\/|^[^;]*(xml|yaml|json|javascript|urlencoded|graphql)|;\s*charset=|^$/i;

const POINTERS = /^((.+-)?location|azure-asyncoperation|odata-entityid|etag)$/;
const IN_PLACE_OF_A_BODY = /^(retry-after|last-modified|.+-(id|count|version|status|url|uri))$/;
const PRIVATE = /session|token|secret|auth|cookie|key/;

/** The headers that are part of the answer: where its subject is, and what a service says in place of a body. */
export function headersOf(headers: Headers, body: unknown): { headers?: Record<string, string> } {
  const told = [...headers].filter(
    ([name]) => !PRIVATE.test(name) && (POINTERS.test(name) || (body === null && IN_PLACE_OF_A_BODY.test(name))),
  );
  return told.length > 0 ? { headers: Object.fromEntries(told) } : {};
}

function decode(bytes: Buffer, contentType: string): string | undefined {
  const charset = /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1] ?? "utf-8";
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

function parsePiece(text: string, depth: number): unknown {
  if (depth > MAX_JSON_DEPTH) throw new RangeError("It is nested too deeply");
  const data = parseKeepingDigits(text);
  checkDepth(data, MAX_JSON_DEPTH - depth);
  return data;
}

/** `arrayBuffer` would copy the body twice, and many bodies in the same turn of the event loop. */
export async function bytesIn(tenantId: string, { body }: Response, makeRoom: () => Promise<void>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    if (bytes < LARGE_BYTES && bytes + chunk.length >= LARGE_BYTES) await makeRoom();
    bytes += chunk.length;
    chunks.push(chunk);
  }
  return inTurn(tenantId, () => Buffer.concat(chunks));
}

/** Decodes a body by its content type, whatever its schema says: as null, JSON, text or base64. */
export async function bodyOf(
  client: Pick<ServiceClient, "scrub" | "tenantId">,
  bytes: Buffer,
  contentType: string,
): Promise<unknown> {
  if (bytes.length === 0) return null;
  const { tenantId } = client;
  const text = TEXTUAL.test(contentType) ? await inTurn(tenantId, () => decode(bytes, contentType)) : undefined;
  if (text !== undefined)
    return isJsonType(contentType) || !contentType ? parseInPieces(tenantId, text, parsePiece).catch(() => text) : text;
  // The whole reply is scrubbed later, but a credential could not be found in base64.
  const base64 = await inTurn(tenantId, () => {
    const raw = bytes.toString("latin1");
    const clean = client.scrub(raw);
    return (clean === raw ? bytes : Buffer.from(clean, "latin1")).toString("base64");
  });
  return { contentType: contentType || "application/octet-stream", base64 };
}
