// What a gateway and a connector say to each other. Connectors are upgraded later than gateways, so fields and kinds of
// frame may be added here and never changed, and each side skips a kind that it does not know.
import { z } from "zod";

/** A connector opens a WebSocket here, with its token as a bearer token. Each message is a JSON array of frames. */
export const CONNECTOR_LINK_PATH = "/connector-link";

/** The close code after which a connector stops, since its token will not be taken again. */
export const TOKEN_REVOKED = 4401;

export const connectorDestination = (connector: string, server: string): string =>
  `connector://${connector}/${encodeURIComponent(server)}`;

export interface ConnectorPlace {
  connector: string;
  server: string;
}

/** The inverse of `connectorDestination`. Undefined for any other text. */
export function connectorPlaceOf(url: string): ConnectorPlace | undefined {
  const [, connector, encoded] = /^connector:\/\/([a-z0-9][a-z0-9_-]*)\/([^/]+)$/.exec(url) ?? [];
  if (!connector || !encoded || URL.parse(url)?.href !== url) return undefined;
  try {
    const server = decodeURIComponent(encoded);
    return connectorDestination(connector, server) === url ? { connector, server } : undefined;
  } catch {
    return undefined;
  }
}

/** All that a gateway learns of an entry in a connector's file. */
export const ConnectorServer = z.object({
  name: z.string().min(1).max(100),
  kind: z.enum(["mcp", "openapi"]),
  perMember: z.boolean(),
  approvedOnly: z.array(z.string().max(200)).max(1_000),
});
export type ConnectorServer = z.infer<typeof ConnectorServer>;

/** The gateway's number for one HTTP exchange on one link. */
const id = z.int();
const headers = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
/** Part of a body: `text` if it is UTF-8, and `base64` otherwise. */
const content = { text: z.string().optional(), base64: z.string().optional() };

export const GatewayFrame = z.discriminatedUnion("type", [
  /** The answer to `hello`. */
  z.object({
    type: z.literal("welcome"),
    issuer: z.string(),
    tenant: z.object({ id: z.string(), slug: z.string() }),
    connector: z.string(),
  }),
  z.object({
    type: z.literal("request"),
    id,
    server: z.string(),
    /** Absent when the gateway reads definitions or checks health for itself. */
    member: z.string().optional(),
    method: z.string(),
    /** An OpenAPI operation's path and query, below the address in the file. Empty for MCP. */
    path: z.string(),
    /** Asks for the OpenAPI description that the file names. */
    spec: z.boolean().optional(),
    headers,
    ...content,
  }),
  /** Nobody reads the answer any more, as when an HTTP client hangs up. */
  z.object({ type: z.literal("abort"), id }),
]);
export type GatewayFrame = z.infer<typeof GatewayFrame>;

export const ConnectorFrame = z.discriminatedUnion("type", [
  /** The first frame. `instance` is random, and lasts as long as the connector's process. */
  z.object({
    type: z.literal("hello"),
    instance: z.uuid(),
    version: z.string().max(50),
    servers: z.array(ConnectorServer).max(200),
  }),
  /** Nothing of the request reached a server. `reason` is a sentence for the caller, and holds nothing of the file. */
  z.object({
    type: z.literal("refused"),
    id,
    reason: z.string().max(1_000),
    /** This instance is stopping, so another may be asked. */
    stopping: z.boolean().optional(),
  }),
  z.object({ type: z.literal("head"), id, status: z.int(), headers }),
  z.object({ type: z.literal("data"), id, ...content }),
  /** With `cut`, the server may have got the request, and its answer is missing or not whole. */
  z.object({ type: z.literal("end"), id, cut: z.boolean().optional() }),
  /** The last frame of an instance that stops. It has ended each exchange that it took, and takes no other. */
  z.object({ type: z.literal("bye") }),
]);
export type ConnectorFrame = z.infer<typeof ConnectorFrame>;
