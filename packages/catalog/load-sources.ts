import type { Principal } from "#core";
import { type Budget, listingBudget } from "#policy";
import type { Need, Prompt, Relay, ResourceFamily, Source, SourceLoaders } from "./source.ts";

/** No upstream may offer a resource under these. */
export const OUR_SCHEMES = /^(compliance|approvals|countersign):/i;

export function prefixOf({ uriTemplate }: ResourceFamily): string {
  const variable = uriTemplate.indexOf("{");
  return variable < 0 ? uriTemplate : uriTemplate.slice(0, variable);
}

export const holds = (family: ResourceFamily, uri: string): boolean =>
  family.uriTemplate.includes("{") ? uri.startsWith(prefixOf(family)) : uri === family.uriTemplate;

/** Loads a tenant's sources for a member: Countersign's own, and as many of the providers' as a question needs. */
export class Sources {
  readonly #known = new WeakMap<Principal, Map<string, Promise<Source[]>>>();

  constructor(private readonly loaders: SourceLoaders) {}

  async match(by: Principal, uri: string): Promise<{ family: ResourceFamily; key: string } | undefined> {
    for (const { resources } of await this.own(by)) {
      const family = resources.find((candidate) => holds(candidate, uri));
      if (family) return { family, key: uri.slice(prefixOf(family).length) };
    }
    return undefined;
  }

  /** A principal is valid for the ledger head at which it was read, so what it needs is loaded only once. */
  #once(by: Principal, key: string, load: () => Promise<Source[]>): Promise<Source[]> {
    const known = this.#known.get(by) ?? new Map<string, Promise<Source[]>>();
    this.#known.set(by, known);
    const loaded = known.get(key);
    if (loaded) return loaded;
    const sources = load();
    known.set(key, sources);
    sources.catch(() => known.delete(key));
    return sources;
  }

  own(by: Principal): Promise<Source[]> {
    return this.#once(by, "own", () => this.loaders.own(by));
  }

  services(by: Principal, need: Need): Promise<Source[]> {
    return this.#once(by, JSON.stringify(need), async () => this.loaders.services(by, need, await this.own(by)));
  }

  async all(by: Principal): Promise<Source[]> {
    return [...(await this.own(by)), ...(await this.services(by, "commands"))];
  }

  async families(by: Principal): Promise<ResourceFamily[]> {
    return (await this.own(by)).flatMap(({ resources }) => resources);
  }

  async prompts(by: Principal): Promise<Prompt[]> {
    return (await this.own(by)).flatMap(({ prompts }) => prompts);
  }

  async relays(by: Principal): Promise<Relay[]> {
    return (await this.services(by, "relays")).flatMap(({ relay }) => relay ?? []);
  }

  /** Asks each upstream in turn, with one budget for all their rules. */
  async fromRelays<T>(by: Principal, ask: (relay: Relay, budget: Budget) => Promise<T[]>): Promise<T[]> {
    const budget = listingBudget();
    const lists: T[][] = [];
    for (const relay of await this.relays(by)) lists.push(await ask(relay, budget));
    return lists.flat();
  }

  async relaysOffering(by: Principal, uri: string): Promise<Relay[]> {
    if (OUR_SCHEMES.test(uri)) return [];
    return this.fromRelays(by, async (relay) => ((await relay.offers(by, uri)) ? [relay] : []));
  }
}
