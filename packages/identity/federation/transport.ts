import { LRUCache } from "lru-cache";
import type { CustomFetch } from "openid-client";
import { IDENTITY_METADATA_CACHE_BYTES, IDENTITY_METADATA_SECONDS } from "#core";
import { type Outbound, OutboundError } from "#outbound";

/** A maintenance page can come with status 200. */
function isJson(body: Buffer): boolean {
  try {
    return typeof JSON.parse(body.toString()) === "object";
  } catch {
    return false;
  }
}

/**
 * openid-client's HTTP, through the outbound guard. Metadata and keys are fetched every time, so a key rotation is seen
 * at once. While their endpoint fails, the last good copy is used.
 */
export function federationTransport(outbound: Outbound): CustomFetch {
  const copies = new LRUCache<string, Buffer>({
    maxSize: IDENTITY_METADATA_CACHE_BYTES,
    sizeCalculation: (body, url) => body.length + url.length,
    ttl: IDENTITY_METADATA_SECONDS * 1000,
  });
  return async (url, { method, headers, body }) => {
    const isPublic = method === "GET" && !headers.authorization;
    const answer = await outbound
      .send(url, { method, headers, body: body ? String(body) : undefined })
      .catch((error: OutboundError) => error);
    const failed = answer instanceof OutboundError;
    if (isPublic && !failed && answer.status === 200 && isJson(answer.body)) copies.set(url, answer.body);
    const copy = isPublic && copies.get(url);
    if (copy) return new Response(copy.toString(), { headers: { "content-type": "application/json" } });
    if (failed) throw answer;
    if (answer.status >= 500) throw new OutboundError(`It answered with status ${answer.status}.`);
    return new Response(answer.body.toString() || null, {
      status: answer.status,
      headers: { "content-type": String(answer.headers["content-type"] ?? "") },
    });
  };
}
