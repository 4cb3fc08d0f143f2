import { isJSONRPCResultResponse, type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import { isRecord, type Json } from "#core";
import { parseInPieces } from "#threads";
import { parseKeepingDigits } from "../big-integers.ts";

/** Servers send `null` for what they mean to leave out. In `data`, it is a value. */
export function withoutNulls(holder: Json): Json {
  return Object.fromEntries(Object.entries(holder).filter(([key, value]) => value !== null || key === "data"));
}

export function tidiedResult(result: Json): Json {
  const tidy = withoutNulls(result);
  // Servers written in PHP send an empty object as a list.
  if ("_meta" in tidy && !isRecord(tidy._meta)) delete tidy._meta;
  // Since 2026 structured content may be any JSON value, so its null is kept.
  return result.structuredContent === null ? { ...tidy, structuredContent: null } : tidy;
}

const MEMBERS = ["jsonrpc", "id", "method", "params", "result", "error"];

/** A message without the null and unknown members for which the SDK's parser would refuse it. */
export function tidied(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const message: Json = {};
  for (const name of MEMBERS) {
    const member = value[name] ?? undefined;
    if (member !== undefined) message[name] = isRecord(member) ? tidiedResult(member) : member;
  }
  return message;
}

function messageOf(value: unknown): JSONRPCMessage {
  const message = tidied(value);
  // The SDK's parser tries each kind of message in turn, and a result is its third.
  return isJSONRPCResultResponse(message) ? message : parseJSONRPCMessage(message);
}

const isInteger = (literal: string): boolean => /^-?\d+$/.test(literal);

type IsExact = (id: unknown) => boolean;

const answers = (isExact: IsExact) => (value: unknown) => isRecord(value) && !value.method && isExact(value.id);

function messagesOf(values: unknown[], kept: unknown[], isExact: IsExact): JSONRPCMessage[] {
  return values.map((value, at) => messageOf(answers(isExact)(value) ? kept[at] : value));
}

/**
 * Parses the messages in a body or an event, skipping what is not MCP. The answers that `isExact` picks by id keep the
 * digits of long integers. Definitions must not, because their hashes were taken from plain JSON.
 */
export function messagesIn(text: string, isExact: IsExact): JSONRPCMessage[] {
  try {
    const values: unknown[] = [JSON.parse(text)].flat();
    const hasDigits = /\d{16}/.test(text) && values.some(answers(isExact));
    return messagesOf(values, hasDigits ? [parseKeepingDigits(text, isInteger)].flat() : values, isExact);
  } catch {
    return [];
  }
}

/** `messagesIn` for a long text. It lets other work run meanwhile. */
export async function messagesInLong(tenantId: string, text: string, isExact: IsExact): Promise<JSONRPCMessage[]> {
  let hasDigits = false;
  const plainly = (piece: string): unknown => {
    hasDigits ||= /\d{16}/.test(piece);
    return JSON.parse(piece);
  };
  const exactly = (piece: string): unknown => parseKeepingDigits(piece, isInteger);
  try {
    const values = [await parseInPieces(tenantId, text, plainly)].flat();
    const again = hasDigits && values.some(answers(isExact));
    return messagesOf(values, again ? [await parseInPieces(tenantId, text, exactly)].flat() : values, isExact);
  } catch {
    return [];
  }
}
