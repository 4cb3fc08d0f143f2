import { MEMBER_RATES_PER_TENANT, MEMBER_STREAMS_PER_TENANT, type TenantLimits } from "#core";
import type { Config } from "../config.ts";

/** The defaults of a tenant's limits that depend on the environment. */
export const defaultLimits = (config: Config): Partial<TenantLimits> => ({
  requestsPerMinute:
    config.LIMIT_TENANT_REQUESTS_PER_MINUTE ?? config.LIMIT_REQUESTS_PER_MINUTE * MEMBER_RATES_PER_TENANT,
  streams: config.LIMIT_TENANT_STREAMS ?? config.LIMIT_STREAMS * MEMBER_STREAMS_PER_TENANT,
  connections: Math.floor(config.DATABASE_CONNECTIONS / 2),
});
