import { randomUUID } from "node:crypto";
import { isRecord, type Json } from "#core";

/** A JSON-RPC message. A number that a double might not hold is a marked string until the message is written again. */
export interface Message {
  id?: unknown;
  method?: string | undefined;
  params?: Json | undefined;
  result?: Json | undefined;
  error?: unknown;
}

export const METHOD_NOT_FOUND = { code: -32601, message: "Method not found" };

// lossless-json is not used, since it takes the keys `__proto__` and `isLosslessNumber` for its own.
const MARK = randomUUID();
const MAY_BE_LONG = /[\s:,[]-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{2})/;
// A pattern for a whole string would overflow the stack on a long one.
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");

/** Throws if the text is not JSON. */
export function parseExactly(text: string): unknown {
  const plain: unknown = JSON.parse(text);
  if (!MAY_BE_LONG.test(text)) return plain;
  let isInString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && (token.length >= 16 || /e/i.test(token)) ? `"${MARK}${token}"` : token;
  });
  return JSON.parse(marked);
}

export function writeExactly(value: unknown): string {
  const text = JSON.stringify(value);
  if (!text.includes(MARK)) return text;
  // A secret among the digits has been blanked, and what is left is no number.
  return text.replace(MARKED, (_, digits: string) => (Number.isNaN(Number(digits)) ? `"${digits}"` : digits));
}

function messageOf(value: unknown): Message | undefined {
  if (!isRecord(value) || value.jsonrpc !== "2.0") return undefined;
  const { id, method, params, result, error } = value;
  if (typeof method === "string") return { id: id ?? undefined, method, params: isRecord(params) ? params : undefined };
  if (isRecord(error)) return { id, error };
  return method == null && "result" in value ? { id, result: isRecord(result) ? result : {} } : undefined;
}

function parsed(text: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

/** The one message in a text, without any member that JSON-RPC does not define. A batch is not one. */
export const readMessage = (text: string): Message | undefined => messageOf(parsed(text));

/** The messages in a server's text, which before June 2025 may be a batch. */
export const readMessages = (text: string): Message[] => [parsed(text)].flat().flatMap((one) => messageOf(one) ?? []);

export const writeMessage = ({ id, method, params, result, error }: Message): string =>
  writeExactly({ jsonrpc: "2.0", id, method, params, result, error });

export const metaOf = (holder: Json | undefined): Json => (isRecord(holder?._meta) ? holder._meta : {});
