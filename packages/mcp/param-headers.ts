// SEP-2243: an argument whose schema says `x-mcp-header` is repeated in a header, on which a proxy may have acted.
// The SDK checks this only for tools that are registered with its `McpServer`.
import { isUtf8 } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { ProtocolError } from "@modelcontextprotocol/server";
import { type Catalog, unquoted, withOwnNames } from "#catalog";
import { isRecord, type Json, type Principal, Refusal } from "#core";
import { MODERN_REVISION } from "./about.ts";

const PREFIX = "mcp-param-";
const HEADER_MISMATCH = -32020;

interface Mirrored {
  header: string;
  path: string[];
}

type ToolCall = { id?: unknown; params: Json & { name: string } };

const mirroredBySchema = new WeakMap<object, Mirrored[]>();

function mirroredIn(schema: unknown, path: string[] = []): Mirrored[] {
  if (!isRecord(schema)) return [];
  const name = schema["x-mcp-header"];
  if (typeof name === "string" && path.length > 0) return [{ header: PREFIX + name.toLowerCase(), path }];
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  return properties.flatMap(([key, inner]) => mirroredIn(inner, [...path, key]));
}

/** Undefined for Base64 that is not canonical, or does not hold UTF-8. */
function decoded(sent: string): string | undefined {
  const base64 = /^=\?base64\?(.*)\?=$/.exec(sent)?.[1];
  if (base64 === undefined) return sent;
  const bytes = Buffer.from(base64, "base64");
  return bytes.toString("base64") === base64 && isUtf8(bytes) ? bytes.toString() : undefined;
}

function agrees(sent: string, value: unknown): boolean {
  const text = decoded(sent);
  if (typeof value === "number" && /^-?\d+(\.\d+)?$/.test(text ?? "")) return Number(text) === value;
  return ["string", "number", "boolean"].includes(typeof value) && text === String(value);
}

/** An object may have come inside a string, and is then sent on as an object. */
function fieldOf(holder: unknown, key: string): unknown {
  const object = unquoted(holder);
  return isRecord(object) && Object.hasOwn(object, key) ? object[key] : undefined;
}

const isModern = (headers: IncomingHttpHeaders): boolean => headers["mcp-protocol-version"] === MODERN_REVISION;

/** A 2026 host owes these headers. An older one does not, but those that it sends must be true. */
export function hasParamHeadersToCheck(headers: IncomingHttpHeaders, message: unknown): message is ToolCall {
  if (!isRecord(message) || message.method !== "tools/call" || !isRecord(message.params)) return false;
  if (typeof message.params.name !== "string") return false;
  return isModern(headers) || Object.keys(headers).some((name) => name.startsWith(PREFIX));
}

/** The error for a call whose `Mcp-Param-*` headers do not say what its arguments do. */
export async function paramHeaderError(
  catalog: Catalog,
  by: Principal,
  headers: IncomingHttpHeaders,
  params: ToolCall["params"],
): Promise<ProtocolError | undefined> {
  const schema = (await catalog.command(by, params.name))?.inputSchema;
  if (!schema) return undefined;
  if (!mirroredBySchema.has(schema)) mirroredBySchema.set(schema, mirroredIn(schema));
  let input: unknown;
  try {
    input = withOwnNames(schema, params.arguments);
  } catch (error) {
    // The call itself is refused for the same reason.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
  const wrong = mirroredBySchema.get(schema)?.find(({ header, path }) => {
    const value = path.reduce(fieldOf, input);
    const sent = headers[header];
    return sent === undefined
      ? isModern(headers) && value !== undefined && value !== null
      : !agrees(String(sent), value);
  });
  // A call of a hidden tool is refused later, in words that reveal nothing of its schema.
  if (!wrong || !(await catalog.usableCommand(by, params.name))) return undefined;
  const message = `Nothing ran: the header ${wrong.header} must repeat the argument ${wrong.path.join(".")}.`;
  return new ProtocolError(HEADER_MISMATCH, message);
}
