import { TextDecoder } from "@exodus/bytes/encoding.js";
import { checkDepth } from "#core";
import { parseKeepingDigits } from "../big-integers.ts";
import type { ServiceClient } from "../driver.ts";
import { isJsonType } from "./json.ts";

const TEXTUAL = /^text\/|^[^;]*(xml|yaml|json|javascript|urlencoded|graphql)|;\s*charset=|^$/i;

function decode(bytes: Buffer, contentType: string): string | undefined {
  const charset = /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1] ?? "utf-8";
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

function dataOrText(text: string): unknown {
  try {
    const data: unknown = parseKeepingDigits(text);
    checkDepth(data);
    return data;
  } catch {
    return text;
  }
}

/** Decodes a body by its content type, whatever its schema says: as null, JSON, text or base64. */
export function bodyOf(client: Pick<ServiceClient, "scrub">, bytes: Buffer, contentType: string): unknown {
  if (bytes.length === 0) return null;
  const text = TEXTUAL.test(contentType) ? decode(bytes, contentType) : undefined;
  if (text !== undefined) return client.scrub(isJsonType(contentType) || !contentType ? dataOrText(text) : text);
  // Scrub before encoding, because a credential could not be found in base64.
  const base64 = Buffer.from(client.scrub(bytes.toString("latin1")), "latin1").toString("base64");
  return { contentType: client.scrub(contentType) || "application/octet-stream", base64 };
}
