import type { PreparedRegistration, ProviderView, Registration } from "#api";
import type { Need, Source } from "#catalog";
import type { Principal } from "#core";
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
import { Monitor } from "./monitor.ts";
import { type Prepared, RegistrationPreparer } from "./prepare.ts";
import { ProviderCache } from "./provider-cache.ts";
import { findProvider, listRevisions, type Provider, requireProvider } from "./record.ts";
import { sweepSessions } from "./sessions/store.ts";
import { tendSession } from "./sessions/tend.ts";
import { sourceOf } from "./source.ts";
import { sweepTexts } from "./texts.ts";
import { hasUseFor } from "./use.ts";
import { viewProvider } from "./view.ts";

/** The providers of all tenants, as one replica loads and calls them. */
export class Providers {
  readonly connections: Connections;
  readonly monitor: Monitor;
  readonly kitConnection: KitConnection = new KitConnection(
    async (by, name) => (await this.#cache.named(by, name))?.loaded,
  );
  readonly #drivers: Drivers;
  readonly #cache: ProviderCache;

  constructor(readonly context: ProviderContext) {
    this.#drivers = new Drivers(context, (provider) => this.monitor.checkSoon(provider));
    this.monitor = new Monitor(context, this.#drivers);
    this.#cache = new ProviderCache(context, (provider, definitions) =>
      sourceOf(provider, definitions, this.#drivers, this.monitor),
    );
    this.connections = new Connections(context, async (by, provider) =>
      hasUseFor(by, provider, await this.definitionsOf(provider), this.kitConnection.targetsAt(provider.name)),
    );
  }

  /** Those of the tenant's providers that meet a need, as sources for the catalog. */
  async offeredTo(by: Principal, need: Need): Promise<Source[]> {
    const sources = await this.#cache.meeting(by, need);
    for (const { loaded } of sources) this.monitor.checkIfDue(loaded.provider);
    return sources;
  }

  async named(by: Principal, name: string): Promise<{ service: Provider; source: Source } | undefined> {
    const source = await this.#cache.named(by, name);
    return source && { service: source.loaded.provider, source };
  }

  definitionsOf(provider: Provider): Promise<Definitions> {
    return this.#cache.definitionsOf(provider);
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

  /** Hangs up on a provider that is being removed. Other replicas do when their sessions with it are next looked at. */
  hangUp({ kind, tenantId, name }: Provider): void {
    if (kind === "mcp") void this.#drivers.mcp().then((driver) => driver.discardSessions(tenantId, name));
  }

  onAnnounced(...args: Parameters<Drivers["onAnnounced"]>): () => void {
    return this.#drivers.onAnnounced(...args);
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
