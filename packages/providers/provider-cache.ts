import type { Need, Source } from "#catalog";
import {
  bytesOf,
  COMMAND_NAMES_CACHE_BYTES,
  DEFINITIONS_CACHE_BYTES,
  PROVIDER_CACHE_BYTES,
  type Principal,
  TenantCache,
} from "#core";
import { parseInPieces } from "#threads";
import type { ProviderContext } from "./context.ts";
import type { Definitions } from "./driver.ts";
import type { LoadedProvider } from "./loaded.ts";
import { findOffer, findProvider, listRevisions, type Offer, type Provider } from "./record.ts";
import { readDefinitionsText } from "./texts.ts";

export type ProviderSource = Source & { loaded: LoadedProvider };
type Revision = Pick<Provider, "name" | "revision">;

// About what definitions take in memory for each character of their JSON, and what each command adds once it is loaded.
const DEFINITIONS_GROWTH = 2;
const COMMAND_BYTES = 1_500;

/** The providers that one replica has in memory, by revision. It loads only those that a request needs. */
export class ProviderCache {
  readonly #offers = new TenantCache<Offer | undefined>({ maxBytes: COMMAND_NAMES_CACHE_BYTES });
  readonly #definitions = new TenantCache<{ definitions: Definitions; bytes: number }>({
    maxBytes: DEFINITIONS_CACHE_BYTES,
    sizeOf: ({ bytes }) => bytes,
  });
  readonly #sources = new TenantCache<{ source: ProviderSource; bytes: number } | undefined>({
    maxBytes: PROVIDER_CACHE_BYTES,
    maxTenantBytes: PROVIDER_CACHE_BYTES / 2,
    sizeOf: (built) => built?.bytes ?? 0,
  });

  constructor(
    private readonly context: ProviderContext,
    private readonly build: (provider: Provider, definitions: Definitions) => Promise<ProviderSource>,
  ) {}

  async definitionsOf(provider: Provider): Promise<Definitions> {
    return (await this.#sizedDefinitions(provider)).definitions;
  }

  async named(by: Principal, name: string): Promise<ProviderSource | undefined> {
    const found = (await this.#revisions(by)).find((one) => one.name === name);
    return found && this.#source(by, found);
  }

  /** One at a time, so that a tenant with many providers takes one connection to load them. */
  async meeting(by: Principal, need: Need): Promise<ProviderSource[]> {
    const revisions = await this.#revisions(by);
    if (typeof need === "object") return this.#offering(by, revisions, need.command);
    const sources: ProviderSource[] = [];
    for (const one of revisions) {
      const source =
        (need === "commands" || (await this.#offer(by, one))?.kind === "mcp") && (await this.#source(by, one));
      if (source) sources.push(source);
    }
    return sources;
  }

  /** No two providers have a command of the same name. It usually begins with its provider's, so that one comes first. */
  async #offering(by: Principal, revisions: Revision[], command: string): Promise<ProviderSource[]> {
    const likely = revisions.filter(({ name }) => command.startsWith(name));
    for (const one of new Set([...likely, ...revisions])) {
      const source = (await this.#offer(by, one))?.commands.has(command) && (await this.#source(by, one));
      if (source) return [source];
    }
    return [];
  }

  #revisions(by: Principal): Promise<Revision[]> {
    return this.context.ledger.cached(by, "providers", listRevisions);
  }

  #offer({ tenantId }: Principal, { name, revision }: Revision): Promise<Offer | undefined> {
    return this.#offers.fetch(tenantId, revision, () =>
      this.context.ledger.read(tenantId, (tx) => findOffer(tx, name)),
    );
  }

  async #source({ tenantId }: Principal, { name, revision }: Revision): Promise<ProviderSource | undefined> {
    const built = await this.#sources.fetch(tenantId, revision, async () => {
      const provider = await this.context.ledger.read(tenantId, (tx) => findProvider(tx, name));
      if (!provider) return undefined;
      const { definitions, bytes } = await this.#sizedDefinitions(provider);
      const own = bytesOf({ ...provider, entries: [] }) + COMMAND_BYTES * (provider.entries.length + 1);
      return { source: await this.build(provider, definitions), bytes: bytes + own };
    });
    return built?.source;
  }

  #sizedDefinitions({ tenantId, accepted }: Provider): Promise<{ definitions: Definitions; bytes: number }> {
    return this.#definitions.fetch(tenantId, accepted, async () => {
      const text = await readDefinitionsText(this.context, tenantId, accepted);
      const definitions = (await parseInPieces(tenantId, text)) as Definitions;
      return { definitions, bytes: DEFINITIONS_GROWTH * text.length };
    });
  }
}
