import { SERVER_INFO_META_KEY } from "@modelcontextprotocol/client";
import { UpstreamError } from "#catalog";
import { isRecord, type Json } from "#core";
import { NotSent } from "#invoke";
import { exposedUri, ownUri } from "../uris.ts";
import { validBlock } from "./blocks.ts";
import { withoutNulls } from "./messages.ts";

/** Removes `countersign/*` from an upstream's `_meta`. Hosts trust those keys, so an upstream must not set them. */
export function withoutOurMarks(holder: Json): Json {
  const { _meta, ...rest } = holder;
  const kept = Object.entries(isRecord(_meta) ? _meta : {}).filter(
    ([key]) => !key.toLowerCase().startsWith("countersign/") && key !== SERVER_INFO_META_KEY,
  );
  return kept.length > 0 ? { ...rest, _meta: Object.fromEntries(kept) } : rest;
}

function located(namespace: string, item: Json): Json {
  return { ...withoutOurMarks(item), ...(typeof item.uri === "string" && { uri: exposedUri(namespace, item.uri) }) };
}

/** A block or a resource without the null fields for which hosts would refuse the whole result. */
export function tidiedItem(item: unknown): unknown {
  if (!isRecord(item)) return item;
  const tidy = withoutNulls(item);
  for (const part of ["annotations", "resource"]) if (isRecord(tidy[part])) tidy[part] = withoutNulls(tidy[part]);
  return tidy;
}

/** Puts a resource, a link to one, or a block that embeds one into the provider's namespace. */
export function exposedItem(namespace: string, item: unknown): unknown {
  if (!isRecord(item)) return item;
  const exposed = located(namespace, item);
  if (isRecord(item.resource)) exposed.resource = located(namespace, item.resource);
  return exposed;
}

/** The server's caching hints are left out: only Countersign knows who else may see a result, and for how long. */
export function exposedResult(namespace: string, result: Json): Json {
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, ...exposed } = withoutOurMarks(result);
  const expose = (item: unknown): unknown => exposedItem(namespace, tidiedItem(item));
  if (isRecord(result.completion)) exposed.completion = withoutNulls(result.completion);
  if (result.content !== undefined)
    exposed.content = [result.content].flat().flatMap((block) => (block === null ? [] : [validBlock(expose(block))]));
  if (Array.isArray(result.contents)) exposed.contents = result.contents.map(expose);
  if (Array.isArray(result.messages)) {
    exposed.messages = result.messages.map((message: unknown) =>
      isRecord(message) ? { ...message, content: expose(message.content) } : message,
    );
  }
  return exposed;
}

export function exposedFailure(namespace: string, failure: unknown): unknown {
  if (!(failure instanceof UpstreamError && "error" in failure.answer)) return failure;
  const { error } = failure.answer;
  return isRecord(error.data)
    ? new UpstreamError({ error: { ...error, data: exposedItem(namespace, error.data) } })
    : failure;
}

/** The parameters of a read or a completion, with the server's own URIs. */
export function ownParams(namespace: string, params: Json): Json {
  const own = (holder: Json): Json => {
    if (typeof holder.uri !== "string") return holder;
    const uri = ownUri(namespace, holder.uri);
    if (uri === undefined) throw new NotSent("There is no such resource, or it is not yours to read.", "not_found");
    return { ...holder, uri };
  };
  return isRecord(params.ref) ? { ...params, ref: own(params.ref) } : own(params);
}
