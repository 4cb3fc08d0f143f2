import { MEMBER_RATES_PER_TENANT, MEMBER_STREAMS_PER_TENANT } from "#core";
import type { Config } from "../config.ts";
import { Rates } from "./rates.ts";
import { SharedCounts } from "./shared.ts";
import { StreamCounts } from "./streams.ts";

/** What each member and each tenant may use of all replicas together. */
export interface Limits {
  rates: Rates;
  streamCounts: StreamCounts;
  close(): void;
}

export function openLimits(config: Config): Limits {
  const { LIMIT_REQUESTS_PER_MINUTE: requests, LIMIT_STREAMS: streams } = config;
  const shared = new SharedCounts(config.REDIS_URL);
  const streamCounts = new StreamCounts(shared, {
    member: streams,
    tenant: config.LIMIT_TENANT_STREAMS ?? streams * MEMBER_STREAMS_PER_TENANT,
  });
  return {
    rates: new Rates(shared, {
      member: requests,
      tenant: config.LIMIT_TENANT_REQUESTS_PER_MINUTE ?? requests * MEMBER_RATES_PER_TENANT,
    }),
    streamCounts,
    close() {
      streamCounts.close();
      shared.close();
    },
  };
}
