import { isJSONRPCResultResponse, type JSONRPCMessage, parseJSONRPCMessage } from "@modelcontextprotocol/client";
import { isRecord } from "#core";
import { parseKeepingDigits } from "../big-integers.ts";

// The SDK's parser tries each kind of message in turn, and a result is its third.
const messageOf = (value: unknown): JSONRPCMessage =>
  isJSONRPCResultResponse(value) ? value : parseJSONRPCMessage(value);

const isInteger = (literal: string): boolean => /^-?\d+$/.test(literal);

/**
 * Parses the messages in a body or an event, skipping what is not MCP. The answers that `isExact` picks by id keep the
 * digits of long integers. Definitions must not, because their hashes were taken from plain JSON.
 */
export function messagesIn(text: string, isExact: (id: unknown) => boolean): JSONRPCMessage[] {
  try {
    const values: unknown[] = [JSON.parse(text)].flat();
    const exact = (value: unknown): boolean => isRecord(value) && !("method" in value) && isExact(value.id);
    const kept = /\d{16}/.test(text) && values.some(exact) ? [parseKeepingDigits(text, isInteger)].flat() : values;
    return values.map((value, at) => messageOf(exact(value) ? kept[at] : value));
  } catch {
    return [];
  }
}
