import type { IncomingHttpHeaders } from "node:http";
import {
  classifyInboundRequest,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { isRecord, type Json } from "#core";
import { encodeInPieces } from "#threads";
import { MODERN_REVISION, SERVER_INFO } from "./about.ts";
import type { RequestContext } from "./call.ts";
import { FRESH_HINT } from "./handlers.ts";

/** A read or a tool call with nothing unusual about it, which is most of what hosts send. */
export type PlainRequest = { modern: boolean; context: RequestContext } & (
  | { method: "resources/read"; params: { uri: string } }
  | { method: "tools/call"; params: { name: string; arguments?: unknown } }
);

const RESERVED = "io.modelcontextprotocol/";
const MAX_ENVELOPE_CHARS = 4_000;

/** A host sends the same envelope with every request, so the SDK validates each only once. */
const acceptedEnvelopes = new LRUCache<string, true>({ max: 1_000 });

const hasOnly = (value: Json, ...keys: string[]): boolean => Object.keys(value).every((key) => keys.includes(key));
const isName = (value: unknown): value is string | number => typeof value === "string" || Number.isSafeInteger(value);
const noState = (): undefined => undefined;

function isAccepted(envelope: Json, body: Json): boolean {
  const key = JSON.stringify(envelope);
  if (acceptedEnvelopes.get(key)) return true;
  const route = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: MODERN_REVISION, body });
  if (route.kind !== "modern" || key.length > MAX_ENVELOPE_CHARS) return false;
  acceptedEnvelopes.set(key, true);
  return true;
}

/** Recognises a request for the fast path. Gives undefined for any that the SDK might refuse or treat specially. */
export function plainRequest(headers: IncomingHttpHeaders, body: unknown): PlainRequest | undefined {
  if (!isRecord(body) || body.jsonrpc !== "2.0" || !hasOnly(body, "jsonrpc", "id", "method", "params"))
    return undefined;
  const { id, method, params } = body;
  if (!isName(id) || !isRecord(params)) return undefined;
  const target = method === "resources/read" ? params.uri : params.name;
  const fits =
    method === "resources/read"
      ? hasOnly(params, "uri", "_meta")
      : method === "tools/call" && hasOnly(params, "name", "arguments", "_meta") && isRecord(params.arguments ?? {});
  const { _meta = {} } = params;
  if (!fits || typeof target !== "string" || !isRecord(_meta)) return undefined;
  if (_meta.progressToken !== undefined && !isName(_meta.progressToken)) return undefined;

  const envelope: Json = {};
  for (const key of Object.keys(_meta)) if (key.startsWith(RESERVED)) envelope[key] = _meta[key];
  const version = headers["mcp-protocol-version"];
  const modern = version === MODERN_REVISION;
  const agrees = modern
    ? headers["mcp-method"] === method &&
      headers["mcp-name"] === target &&
      !target.startsWith("=?") &&
      isAccepted(envelope, body)
    : hasOnly(envelope) && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version as string));
  if (!agrees) return undefined;
  const context = { mcpReq: { id, method, _meta, envelope, requestState: noState } };
  return { modern, context, method, params } as PlainRequest;
}

const isText = (block: unknown): boolean =>
  isRecord(block) && block.type === "text" && typeof block.text === "string" && hasOnly(block, "type", "text");

function isPlainResult({ method }: PlainRequest, result: Json): boolean {
  if (method === "resources/read") return hasOnly(result, "contents", "ttlMs", "cacheScope");
  const { content, structuredContent = {}, isError = false } = result;
  return (
    hasOnly(result, "content", "structuredContent", "isError") &&
    Array.isArray(content) &&
    content.every(isText) &&
    isRecord(structuredContent) &&
    typeof isError === "boolean"
  );
}

const COMPLETE = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };

/** The answer as the SDK would write it, or nothing for a result that it must check. */
export async function plainAnswer(
  tenantId: string,
  request: PlainRequest,
  result: Json,
): Promise<string | Buffer | undefined> {
  if (!isPlainResult(request, result)) return undefined;
  const { modern, method, context } = request;
  const stamped = modern ? { ...(method === "resources/read" && FRESH_HINT), ...result, ...COMPLETE } : result;
  return encodeInPieces(tenantId, { result: stamped, jsonrpc: "2.0", id: context.mcpReq.id });
}
