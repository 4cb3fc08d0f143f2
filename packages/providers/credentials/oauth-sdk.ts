import type { FetchLike } from "@modelcontextprotocol/client";
import { type Outbound, OutboundError } from "#outbound";

export type Sdk = typeof import("@modelcontextprotocol/client");

/** The MCP SDK's client, which is loaded when it is first needed. */
export const sdk = (): Promise<Sdk> => import("@modelcontextprotocol/client");

const WITHOUT_BODY = [204, 205, 304];

/** The SDK's `fetch`, behind the outbound guard. The SDK itself follows a redirect within the origin. */
export const through =
  (outbound: Outbound): FetchLike =>
  async (url, { method = "GET", headers, body } = {}) => {
    const sent = { method, headers: Object.fromEntries(new Headers(headers)), body: body ? String(body) : undefined };
    const answer = await outbound.send(url, sent);
    const { status } = answer;
    if (status > 599) throw new OutboundError(`It answered with status ${status}.`, true);
    const { location } = answer.headers;
    return new Response(WITHOUT_BODY.includes(status) ? null : answer.body.toString(), {
      status,
      headers: { "content-type": "application/json", ...(typeof location === "string" && { location }) },
    });
  };
