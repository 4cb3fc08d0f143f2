import type { Logger } from "pino";
import {
  DEFAULT_DATABASE_CONNECTIONS,
  DEFAULT_IN_FLIGHT_MIB,
  DEFAULT_JOBS,
  DEFAULT_OPEN_CALLS,
  DEFAULT_REQUESTS_PER_MINUTE,
  DEFAULT_STORAGE_MIB,
  DEFAULT_STREAMS,
  DEFAULT_THREADS,
  LIMITS_POLL_MS,
  MAX_OPEN_CALLS,
  MEMBER_RATES_PER_TENANT,
  MEMBER_STREAMS_PER_TENANT,
  Shares,
  type SharesOptions,
  Tally,
  type TenantLimits,
} from "#core";
import { sql } from "./sql.ts";
import type { Queries } from "./transaction.ts";

/** Every tenant's limits, as this replica last read them, and the shares that enforce them here. */
export class LimitsInForce {
  /** What `countersign tenants limits` shows of each limit. */
  readonly tallies = new Map<keyof TenantLimits, Tally>();
  #own = new Map<string, Partial<TenantLimits>>();
  #defaults: TenantLimits = {
    requestsPerMinute: DEFAULT_REQUESTS_PER_MINUTE * MEMBER_RATES_PER_TENANT,
    streams: DEFAULT_STREAMS * MEMBER_STREAMS_PER_TENANT,
    connections: DEFAULT_DATABASE_CONNECTIONS / 2,
    inFlightMib: DEFAULT_IN_FLIGHT_MIB,
    openCalls: DEFAULT_OPEN_CALLS,
    threads: DEFAULT_THREADS,
    jobs: DEFAULT_JOBS,
    storageMib: DEFAULT_STORAGE_MIB,
  };

  /** Calls to services that have not ended. One past the share is refused at once, before anything is sent or spent. */
  readonly openCalls: Shares = this.share("openCalls", {
    total: MAX_OPEN_CALLS,
    waitMs: 0,
    maxWaiting: 0,
    using: "as many calls waiting for their services as it may, so this one was not sent",
  });

  constructor(private readonly directory: Queries) {}

  of(tenantId: string, name: keyof TenantLimits): number {
    return this.#own.get(tenantId)?.[name] ?? this.#defaults[name];
  }

  /** Makes the shares of one limit. Unless `shareOf` says otherwise, their holders are tenants, and count in its unit. */
  share(name: keyof TenantLimits, options: Omit<SharesOptions, "shareOf"> & Partial<SharesOptions>): Shares {
    const shares = new Shares({ shareOf: (tenantId) => this.of(tenantId, name), ...options });
    this.tallies.set(name, shares.tally);
    return shares;
  }

  /** For a limit that no `Shares` enforces. */
  tally(name: keyof TenantLimits): Tally {
    const tally = this.tallies.get(name) ?? new Tally();
    this.tallies.set(name, tally);
    return tally;
  }

  isDefault(tenantId: string, name: keyof TenantLimits): boolean {
    return this.#own.get(tenantId)?.[name] === undefined;
  }

  async refresh(): Promise<void> {
    const rows = await this.directory.all<{ id: string; limits: Partial<TenantLimits> }>(
      sql`select id, limits from directory.tenants where limits <> '{}'`,
    );
    this.#own = new Map(rows.map(({ id, limits }) => [id, limits]));
  }

  /** Takes the deployment's defaults, and keeps up with the operator's changes. Gives the function that stops it. */
  async follow(defaults: Partial<TenantLimits>, log: Logger): Promise<() => void> {
    this.#defaults = { ...this.#defaults, ...defaults };
    await this.refresh();
    // An outage is reported by the requests that meet it.
    const poll = (): void => void this.refresh().catch((err) => log.debug({ err }, "could not read tenants' limits"));
    const timer = setInterval(poll, LIMITS_POLL_MS).unref();
    return () => clearInterval(timer);
  }
}
