import { LRUCache } from "lru-cache";
import { MAX_LINES, MAX_SPEC_BYTES, OUTBOUND_TIMEOUT_MS, Refusal } from "#core";
import { decodeText } from "#documents";
import type { Connector, Definitions, McpConnector } from "./connector.ts";
import type { ProviderContext } from "./context.ts";
import type { Acting } from "./credentials/identity-header.ts";
import { HttpLine, lineKey, type Purpose } from "./line.ts";
import type { Registered } from "./record.ts";

const openApi = (): Promise<typeof import("./openapi/index.ts")> => import("./openapi/index.ts");

/** One replica's ways to its tenants' services. Each library is loaded when a service first needs it. */
export class Connectors {
  readonly #lines = new LRUCache<string, HttpLine>({ max: MAX_LINES });
  #mcp: Promise<McpConnector> | undefined;

  constructor(
    readonly context: ProviderContext,
    private readonly changed: (provider: Registered) => void,
  ) {}

  mcp(): Promise<McpConnector> {
    this.#mcp ??= import("./mcp/index.ts").then(({ mcpConnector }) => mcpConnector());
    return this.#mcp;
  }

  async of({ kind }: Registered): Promise<Connector> {
    return kind === "mcp" ? this.mcp() : (await openApi()).openApiConnector;
  }

  line(provider: Registered, member: Acting | undefined, purpose?: Purpose): HttpLine {
    const key = lineKey(provider, member, purpose);
    const line =
      this.#lines.get(key) ?? new HttpLine(this.context, provider, member, () => this.changed(provider), purpose);
    this.#lines.set(key, line);
    return line;
  }

  /** Reads an MCP server's definitions. Where each member has their own account, with the reading admin's. */
  async discover(provider: Registered): Promise<Definitions> {
    const isPersonal = provider.credential?.type === "oauth";
    const reader = isPersonal ? await this.context.tokens.forJob(provider.tenantId, provider.reader) : undefined;
    return this.discoverAs(provider, reader);
  }

  async discoverAs(provider: Registered, member: Acting | undefined): Promise<Definitions> {
    const line = this.line(provider, member, "reading");
    await line.requireCredential();
    return line.scrub(await (await this.mcp()).discover(line));
  }

  async readSpec(text: string): Promise<{ definitions: Definitions; serverUrl?: string }> {
    return (await openApi()).readSpec(text);
  }

  /** A shared credential goes along only to the service's own origin. */
  async fetchSpec(provider: Registered, url: string): Promise<string> {
    const line = this.line(
      provider.credential?.type === "oauth" ? { ...provider, credential: null, secret: null } : provider,
      undefined,
    );
    const response = await line.fetch(url, { signal: AbortSignal.timeout(6 * OUTBOUND_TIMEOUT_MS) }, MAX_SPEC_BYTES);
    if (response.ok) return decodeText(new Uint8Array(await response.arrayBuffer()), null);
    await response.body?.cancel();
    throw new Refusal("upstream_failed", `The spec's URL answered with status ${response.status}.`);
  }

  async close(): Promise<void> {
    await (await this.#mcp)?.close();
  }
}
