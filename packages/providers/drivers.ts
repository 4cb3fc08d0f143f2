import { EventEmitter } from "node:events";
import { connectorPlaceOf } from "#api";
import {
  MAX_SPEC_BYTES,
  OUTBOUND_TIMEOUT_MS,
  type Principal,
  Refusal,
  SERVICE_CLIENT_CACHE_BYTES,
  TenantCache,
} from "#core";
import { decode as decodeText } from "#documents";
import { clientKey, HttpServiceClient, type Purpose } from "./client.ts";
import type { ProviderContext } from "./context.ts";
import type { Acting } from "./credentials/identity-header.ts";
import type { DefinitionList, Definitions, Driver, McpDriver } from "./driver.ts";
import { screen } from "./mcp/screen.ts";
import type { Spec } from "./openapi/index.ts";
import type { Provider } from "./record.ts";
import { specUrlAt } from "./through-connector.ts";

// About what a client takes, with its identity header and the forms of its secrets.
const CLIENT_BYTES = 8 * 1024;

const openApi = (): Promise<typeof import("./openapi/index.ts")> => import("./openapi/index.ts");

/** One replica's clients and drivers for its tenants' services. Each library is loaded when first needed. */
export class Drivers {
  readonly #clients = new TenantCache<HttpServiceClient>({
    maxBytes: SERVICE_CLIENT_CACHE_BYTES,
    sizeOf: () => CLIENT_BYTES,
  });
  /** Its events are named by the id of the member in whose session a server announced a change. */
  readonly #announcements = new EventEmitter().setMaxListeners(0);
  #mcp: Promise<McpDriver> | undefined;

  constructor(
    readonly context: ProviderContext,
    private readonly changed: (provider: Provider) => void,
  ) {}

  mcp(): Promise<McpDriver> {
    this.#mcp ??= import("./mcp/index.ts").then(({ mcpDriver }) => mcpDriver());
    return this.#mcp;
  }

  async of({ kind }: Provider): Promise<Driver> {
    return kind === "mcp" ? this.mcp() : (await openApi()).openApiDriver;
  }

  /** Counts work among the tenant's open calls, or refuses it. A command's call is counted by `invoke`. */
  whileOpen<T>(by: Principal, work: () => Promise<T>): Promise<T> {
    return this.context.db.limits.openCalls.during(by.tenantId, work);
  }

  client(provider: Provider, member: Acting | undefined, purpose?: Purpose): HttpServiceClient {
    const key = clientKey(provider, member, purpose);
    const known = this.#clients.get(provider.tenantId, key);
    if (known) return known;
    // A client outlives the revision that it was made for, and must not keep the large parts of that in memory.
    const bare = { ...provider, entries: [], policy: { rules: [] }, names: {}, effects: {}, patternKeys: {} };
    const changed = (list: DefinitionList): void => {
      this.changed(bare);
      if (member) this.#announcements.emit(member.memberId, list);
    };
    return this.#clients.set(
      provider.tenantId,
      key,
      new HttpServiceClient(this.context, bare, member, changed, purpose),
    );
  }

  /** Hears what servers announce in a member's sessions on this replica. Gives the function that stops it. */
  onAnnounced({ memberId }: Principal, listener: (list: DefinitionList) => void): () => void {
    this.#announcements.on(memberId, listener);
    return () => this.#announcements.off(memberId, listener);
  }

  /** Reads an MCP server's definitions. If each member has their own account, it uses that of the admin in `reader`. */
  async discover(provider: Provider): Promise<Definitions> {
    const isPersonal = provider.credential?.type === "oauth";
    const reader = isPersonal ? await this.context.tokens.forJob(provider.tenantId, provider.reader) : undefined;
    return this.discoverAs(provider, reader);
  }

  async discoverAs(provider: Provider, member: Acting | undefined): Promise<Definitions> {
    const client = this.client(provider, member, "reading");
    await client.requireCredential();
    const found = await (await this.mcp()).discover(client);
    return client.scrub(await screen(provider.tenantId, found, provider.entries));
  }

  async readSpec(text: string): Promise<Spec> {
    return (await openApi()).readSpec(text);
  }

  /** The gateway's own client of an OpenAPI service. It has the shared credential, if any, and never a member's. */
  ownClient(provider: Provider): HttpServiceClient {
    const isPersonal = provider.credential?.type === "oauth";
    return this.client(isPersonal ? { ...provider, credential: null, secret: null } : provider, undefined);
  }

  /** Fetches an OpenAPI description. A shared credential is sent only to the service's own origin. */
  async fetchSpec(provider: Provider, url: string, timeoutMs = 6 * OUTBOUND_TIMEOUT_MS): Promise<string> {
    const signal = AbortSignal.timeout(timeoutMs);
    // A connector's service may have a public description, which the gateway fetches itself.
    const isApart = connectorPlaceOf(provider.url) && url !== specUrlAt(provider.url);
    const client = this.ownClient(isApart ? { ...provider, url, credential: null, secret: null } : provider);
    const response = await client.fetch(url, { signal }, MAX_SPEC_BYTES);
    if (response.ok) return decodeText(new Uint8Array(await response.arrayBuffer()), null);
    await response.body?.cancel();
    throw new Refusal("upstream_failed", `The spec's URL answered with status ${response.status}.`, {
      forPeople: `The URL of its description answered with status ${response.status}.`,
    });
  }

  async close(): Promise<void> {
    await (await this.#mcp)?.close();
  }
}
