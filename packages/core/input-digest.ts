// The `input` claim of an approval statement. Other people's services work it out too, so it can never change.
import { LosslessNumber, parse } from "lossless-json";
import { isRecord, type Json } from "./input.ts";
import { sha256 } from "./sha256.ts";

/** RFC 8785, except that a number above 2^53 keeps its digits: a bigint's own, or those of the same place in `exact`. */
function canonical(value: unknown, exact?: unknown): string {
  const at = (key: string | number): unknown => (exact as Json | null | undefined)?.[key];
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map((item, index) => canonical(item, at(index))).join(",")}]`;
  if (isRecord(value)) {
    const keys = Object.keys(value).filter((key) => value[key] !== undefined);
    const members = keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key], at(key))}`);
    return `{${members.join(",")}}`;
  }
  const isLong = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isLong && exact instanceof LosslessNumber ? exact.value : JSON.stringify(value);
}

/** For a tool's arguments, in which a long integer is a bigint. */
export const toolInputDigest = (input: Json): string => sha256(canonical(input));

/** For the text of a `tools/call` request, as a server gets it. Throws if that is not JSON. */
export function toolCallDigest(message: string): string {
  const argumentsOf = (request: unknown): unknown => (request as { params?: Json } | null)?.params?.arguments;
  // The lossless parser drops a key named `__proto__`, so it gives only the digits.
  const exact = parse(message, null, { onDuplicateKey: ({ newValue }) => newValue });
  return sha256(canonical(argumentsOf(JSON.parse(message)) ?? {}, argumentsOf(exact)));
}

/** For an OpenAPI operation. `path` is what follows the path of the provider's address, with the query. */
export const httpInputDigest = (method: string, path: string, body: string | Uint8Array = ""): string =>
  sha256(`${method.toUpperCase()}\n${path}\n${sha256(body)}`);
