import type { Source } from "#catalog";
import { bytesOf, digestOf, KIT_CACHE_BYTES, type Principal, TenantCache } from "#core";
import type { Tx } from "#db";
import { requests } from "./approvals/index.ts";
import { bridge } from "./bridge/commands.ts";
import type { KitContext } from "./context.ts";
import { KITS } from "./kits.ts";
import { listLibrary } from "./library/documents.ts";
import { kitDocumentFamily, ownDocuments } from "./library/resources.ts";
import { enabledKits } from "./switches.ts";
import { listWorkflows, promptOf } from "./workflows/workflow.ts";

/** What Countersign itself offers a tenant: the kits that are on, the tenant's own workflows, and what is always there. */
export class BuiltIn {
  /** What each kit offers, by its name. */
  readonly kits: Map<string, Source>;
  readonly #requests: Source;
  /** Cached by the tenant's settings, so that equal settings give the same objects. */
  readonly #offers = new TenantCache<Source[]>({ maxBytes: KIT_CACHE_BYTES });

  constructor(private readonly context: KitContext) {
    this.kits = new Map(
      KITS.map(({ name, provide, documents = [] }) => {
        const provider = provide(context);
        return [
          name,
          {
            ...provider,
            resources: [...documents.map((one) => kitDocumentFamily(context, one)), ...provider.resources],
          },
        ];
      }),
    );
    this.#requests = requests(context);
  }

  offeredTo(by: Principal): Promise<Source[]> {
    // Only the prompts can be the tenant's own. The rest is shared by all tenants.
    const sizeOf = (offer: Source[]): number =>
      bytesOf(offer.flatMap(({ prompts }) => prompts.map(({ text }) => text)));
    return this.context.ledger.cached(by, "built in", (tx) => this.read(tx), sizeOf);
  }

  async read(tx: Tx): Promise<Source[]> {
    const names = (await enabledKits(tx)).map(({ name }) => name);
    const workflows = await listWorkflows(tx);
    const hasLibrary = (await listLibrary(tx)).some(({ kit }) => kit === null);
    const key = digestOf({ names, workflows, hasLibrary });
    const known = this.#offers.get(tx.tenantId, key);
    if (known) return known;
    const own: Source = {
      commands: [],
      resources: hasLibrary ? [ownDocuments(this.context)] : [],
      prompts: workflows.map(promptOf),
    };
    const content = [...names.map((name) => this.kits.get(name) as Source), own];
    const offer = [...content, this.#requests, bridge(content.flatMap(({ prompts }) => prompts))];
    // The kits and requests are the same objects for every tenant.
    return this.#offers.set(tx.tenantId, key, offer, bytesOf([workflows, own, offer.at(-1)]));
  }
}
