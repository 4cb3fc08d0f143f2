import { LRUCache } from "lru-cache";
import type { PreparedRegistration, ProviderView, Registration } from "#api";
import type { Source } from "#catalog";
import { PROVIDER_CACHE_COMMANDS, type Principal } from "#core";
import type { Tx } from "#db";
import type { MemberWrite } from "#identity";
import { sweepWrites } from "#policy";
import { applyPlan } from "./apply.ts";
import type { ProviderContext } from "./context.ts";
import { Connections } from "./credentials/connections.ts";
import { sweepTokens } from "./credentials/tokens.ts";
import type { Definitions } from "./driver.ts";
import { Drivers } from "./drivers.ts";
import type { Finding } from "./health.ts";
import { KitConnection } from "./kit-connection.ts";
import type { LoadedProvider } from "./loaded.ts";
import { Monitor } from "./monitor.ts";
import { type Prepared, RegistrationPreparer } from "./prepare.ts";
import { findProvider, listRevisions, type Provider, requireProvider } from "./record.ts";
import { sweepSessions } from "./sessions/store.ts";
import { tendSession } from "./sessions/tend.ts";
import { sourceOf } from "./source.ts";
import { readDefinitions, sweepTexts } from "./texts.ts";
import { hasUseFor } from "./use.ts";
import { viewProvider } from "./view.ts";

interface Built {
  registered: Provider;
  source: Source & { loaded: LoadedProvider };
}

/** The providers of all tenants, as one replica loads and calls them. */
export class Providers {
  readonly connections: Connections;
  readonly monitor: Monitor;
  readonly kitConnection: KitConnection = new KitConnection(async (by, name) => {
    const found = (await this.context.ledger.cached(by, "providers", listRevisions)).find((one) => one.name === name);
    const built = found && (await this.#built.fetch(found.revision, { context: { tenantId: by.tenantId, name } }));
    return built?.source.loaded;
  });
  readonly #drivers: Drivers;
  readonly #definitions = new LRUCache<string, Definitions, Provider>({
    maxSize: PROVIDER_CACHE_COMMANDS,
    sizeCalculation: ({ commands }) => commands.length + 1,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: { tenantId, accepted } }) =>
      readDefinitions(this.context, tenantId, accepted),
  });
  /** Loaded providers, cached by revision. */
  readonly #built = new LRUCache<string, Built, { tenantId: string; name: string }>({
    maxSize: PROVIDER_CACHE_COMMANDS,
    sizeCalculation: ({ source }) => source.commands.length + 1,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: { tenantId, name } }) => {
      const registered = await this.context.ledger.read(tenantId, (tx) => findProvider(tx, name));
      return (
        registered && {
          registered,
          source: await sourceOf(registered, await this.definitionsOf(registered), this.#drivers, this.monitor),
        }
      );
    },
  });

  constructor(readonly context: ProviderContext) {
    this.#drivers = new Drivers(context, (provider) => this.monitor.checkSoon(provider));
    this.monitor = new Monitor(context, this.#drivers);
    this.connections = new Connections(context, async (by, provider) =>
      hasUseFor(by, provider, await this.definitionsOf(provider), this.kitConnection.targetsAt(provider.name)),
    );
  }

  /** The tenant's providers, as sources for the catalog. */
  async offeredTo(by: Principal): Promise<Source[]> {
    const revisions = await this.context.ledger.cached(by, "providers", listRevisions);
    const built = await Promise.all(
      revisions.map(({ name, revision }) => this.#built.fetch(revision, { context: { tenantId: by.tenantId, name } })),
    );
    return built.flatMap((one) => {
      if (one) this.monitor.checkIfDue(one.registered);
      return one?.source ?? [];
    });
  }

  definitionsOf(provider: Provider): Promise<Definitions> {
    return this.#definitions.forceFetch(`${provider.tenantId} ${provider.accepted}`, { context: provider });
  }

  /** A provider by its name, or one that has been read already. */
  async view(by: Principal, which: string | Provider): Promise<ProviderView> {
    const provider =
      typeof which === "string"
        ? await this.context.ledger.read(by.tenantId, (tx) => requireProvider(tx, which))
        : which;
    return viewProvider(this.context, by, provider, await this.definitionsOf(provider));
  }

  prepare(by: Principal, name: string, registration: Registration): Promise<Prepared> {
    return new RegistrationPreparer(this.context, this.#drivers, by, name).prepare(registration);
  }

  /** Records what preparing a registration found, now that it is saved. */
  async noteReading(
    by: Principal,
    { name, url, specUrl, credential, secret }: PreparedRegistration,
    finding: Finding,
  ): Promise<void> {
    const saved = await this.context.ledger.read(by.tenantId, (tx) => findProvider(tx, name));
    if (saved) await this.monitor.note({ ...saved, url, specUrl, credential, secret }, "check", finding);
  }

  /** Makes this admin's account the one that reads the definitions, so that an admin who leaves can be replaced. */
  async readAs(by: Principal, name: string, write: MemberWrite): Promise<void> {
    await write(async (tx) => {
      const current = await findProvider(tx, name);
      if (current) await applyPlan(tx, by, "provider.changed", { current, next: { ...current, reader: by.memberId } });
    });
    await this.monitor.checkQuietly(by.tenantId, name);
  }

  tendSession(tenantId: string, key: string): Promise<void> {
    return tendSession(this.context, this.#drivers, tenantId, key);
  }

  /** Deletes a tenant's expired provider data, and gives the names of its providers. */
  async sweep(tx: Tx): Promise<string[]> {
    for (const sweep of [sweepTexts, sweepTokens, sweepWrites, sweepSessions]) await sweep(tx);
    return (await listRevisions(tx)).map(({ name }) => name);
  }

  close(): Promise<void> {
    return this.#drivers.close();
  }
}
