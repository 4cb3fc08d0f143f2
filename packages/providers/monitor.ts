import { LRUCache } from "lru-cache";
import type { Health } from "#api";
import {
  MAX_FALLBACK_ACCOUNTS,
  MAX_SERVICE_CLIENTS,
  type Principal,
  Refusal,
  SYSTEM,
  UPSTREAM_CHECK_SECONDS,
} from "#core";
import { sql } from "#db";
import { NotSent } from "#invoke";
import { combineViews } from "./account-views.ts";
import { applyPlan } from "./apply.ts";
import type { ProviderContext } from "./context.ts";
import { connectedMembers } from "./credentials/tokens.ts";
import type { Definitions } from "./driver.ts";
import type { Drivers } from "./drivers.ts";
import {
  type Finding,
  findingOfAnswer,
  findingOfRefusal,
  findingOfUnreadSpec,
  HEALTHY,
  recordFinding,
} from "./health.ts";
import { withOffer } from "./plan.ts";
import { probe } from "./probe.ts";
import { type AcceptedDefinition, findProvider, type Provider } from "./record.ts";
import { readDefinitions, storeDefinitions } from "./texts.ts";

const isUnconnected = (error: unknown): boolean => error instanceof NotSent && error.code === "connection_required";

// A service that announces changes without end is read no more often than this.
const REST_MS = 1_000;

/** Watches providers' health, and reads their definitions again to hold back what changed. */
export class Monitor {
  /** The revisions for which a successful call has just been recorded, so that a busy provider costs few writes. */
  readonly #workedLately = new LRUCache<string, true>({ max: MAX_SERVICE_CLIENTS, ttl: 10_000 });
  readonly #lookedAt = new LRUCache<string, true>({ max: MAX_SERVICE_CLIENTS, ttl: UPSTREAM_CHECK_SECONDS * 1000 });
  /** The checks under way in the background, and whether a change was announced since each began. */
  readonly #checking = new Map<string, { again: boolean }>();

  constructor(
    private readonly context: ProviderContext,
    private readonly drivers: Drivers,
  ) {}

  /** Records what a call shows of the provider's health. */
  async observe<T>(provider: Provider, work: Promise<T>): Promise<T> {
    const note = (finding: Finding): Promise<void> =>
      this.note(provider, "call", finding).catch((err) => this.#warn(err));
    try {
      const answer = await work;
      const finding = findingOfAnswer(provider, answer);
      if (finding?.state === "failing") await note(finding);
      else if (finding && !this.#workedLately.has(provider.revision)) void note(finding);
      return answer;
    } catch (error) {
      if (error instanceof Refusal && error.code === "upstream_failed" && !error.details.cancelled)
        await note(findingOfRefusal(error));
      throw error;
    }
  }

  async note(provider: Provider, source: Health["source"], finding: Finding): Promise<void> {
    if (source === "call" && finding.state === "healthy") this.#workedLately.set(provider.revision, true);
    else this.#workedLately.delete(provider.revision);
    await this.context.db.withTenant(provider.tenantId, "write", (tx) => recordFinding(tx, provider, source, finding));
  }

  /** Reads the service's definitions now, and gives the updated provider. Rejects if they could not be read. */
  async check(provider: Provider): Promise<Provider | undefined> {
    const { found, finding } = await this.#read(provider).catch(async (error: unknown) => {
      if (error instanceof Refusal) await this.note(provider, "check", findingOfRefusal(error));
      throw error;
    });
    await this.note(provider, "check", finding);
    const { ledger } = this.context;
    const { tenantId, name, id, url, specUrl } = provider;
    const digest = found && (await storeDefinitions(this.context, tenantId, found, provider));
    const latest = await ledger.read(tenantId, (tx) => findProvider(tx, name));
    if (!digest || !latest || digest === (latest.offered ?? latest.accepted)) return latest;
    return ledger.write(tenantId, async (tx) => {
      const current = await findProvider(tx, name);
      if (current?.id !== id || current.url !== url || current.specUrl !== specUrl) return current;
      const next = await withOffer(tx, current, digest);
      await applyPlan(tx, SYSTEM, next.offered ? "provider.change_held" : "provider.change_undone", { current, next });
      return next;
    });
  }

  /** Just before an approved call: refuses unless the server still offers the tool as it was accepted. */
  async confirm(provider: Provider, { hash }: AcceptedDefinition, by: Principal): Promise<void> {
    const { tenantId, name, credential } = provider;
    const isPersonal = credential?.type === "oauth";
    if (isPersonal) {
      const { commands } = await this.drivers.discoverAs(provider, by);
      if (commands.some((command) => command.hash === hash)) return;
      // One member's view must not hold a command back for everyone, so the provider is checked in the usual way.
      await this.checkQuietly(tenantId, name);
    }
    const now = await (isPersonal
      ? this.context.ledger.read(tenantId, (tx) => findProvider(tx, name))
      : this.check(provider));
    const stands = now?.entries.some((entry) => entry.hash === hash && !entry.heldBack);
    if (stands && !isPersonal) return;
    const why = stands
      ? "does not offer this tool to your account as it was approved."
      : "changed this tool after it was approved, so the approval is void.";
    throw new NotSent(`Nothing ran: ${name} ${why}`, "definition_changed");
  }

  /** For an MCP server that is in use: one replica rereads its definitions each minute, in the background. */
  checkIfDue(provider: Provider): void {
    if (provider.kind !== "mcp" || this.#lookedAt.has(provider.id)) return;
    this.#lookedAt.set(provider.id, true);
    const due = sql`
      update tenant.provider_health set read_at = now()
      where provider_id = ${provider.id} and read_at < now() - make_interval(secs => ${UPSTREAM_CHECK_SECONDS})`;
    this.context.db
      .withTenant(provider.tenantId, "write", (tx) => tx.run(due))
      .then(
        (claimed) => claimed > 0 && this.checkSoon(provider),
        (err) => this.#warn(err),
      );
  }

  checkSoon({ tenantId, id, name }: Provider): void {
    const underWay = this.#checking.get(id);
    if (underWay) {
      underWay.again = true;
      return;
    }
    const state = { again: false };
    this.#checking.set(id, state);
    const rest = (): void => {
      this.#checking.delete(id);
      if (state.again) this.checkSoon({ tenantId, id, name } as Provider);
    };
    this.checkQuietly(tenantId, name).then(() => setTimeout(rest, REST_MS).unref());
  }

  /** Checks a provider and never rejects. A failure is recorded in the provider's health. */
  async checkQuietly(tenantId: string, name: string): Promise<void> {
    try {
      const provider = await this.context.ledger.read(tenantId, (tx) => findProvider(tx, name));
      if (provider) await this.check(provider);
    } catch (error) {
      if (!(error instanceof Refusal)) this.#warn(error);
    }
  }

  async #read(provider: Provider): Promise<{ finding: Finding; found?: Definitions }> {
    const { drivers } = this;
    if (provider.kind === "mcp") {
      const found = await drivers.discover(provider).catch((error: unknown) => this.#readAsOthers(provider, error));
      return { finding: HEALTHY, found };
    }
    const finding = await probe(drivers, provider);
    if (!provider.specUrl) return { finding };
    try {
      const { definitions } = await drivers.readSpec(await drivers.fetchSpec(provider, provider.specUrl));
      return { finding, found: definitions };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { finding: finding.problem ? finding : findingOfUnreadSpec(error) };
    }
  }

  /** Reads with other members' accounts once the reading admin is gone. With none, it rethrows `failure`. */
  async #readAsOthers(provider: Provider, failure: unknown): Promise<Definitions> {
    if (!isUnconnected(failure)) throw failure;
    const { context, drivers } = this;
    const { tenantId, accepted, offered } = provider;
    const views: Definitions[] = [];
    let problem = failure;
    for (const id of await context.ledger.read(tenantId, (tx) =>
      connectedMembers(tx, provider, MAX_FALLBACK_ACCOUNTS),
    )) {
      try {
        views.push(await drivers.discoverAs(provider, await context.tokens.forJob(tenantId, id)));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (!isUnconnected(error)) problem = error;
      }
    }
    if (views.length === 0) throw problem;
    const before = await readDefinitions(context, tenantId, accepted);
    return combineViews(before, offered ? await readDefinitions(context, tenantId, offered) : before, views);
  }

  #warn(err: unknown): void {
    this.context.log.warn({ err }, "a provider could not be checked");
  }
}
