import type { LimitsInForce } from "#db";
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

export function openLimits(config: Config, limits: LimitsInForce): Limits {
  const { LIMIT_REQUESTS_PER_MINUTE: requests, LIMIT_STREAMS: streams } = config;
  const shared = new SharedCounts(config.REDIS_URL);
  const streamCounts = new StreamCounts(shared, {
    member: streams,
    tenant: (id) => limits.of(id, "streams"),
  });
  return {
    rates: new Rates(shared, {
      member: requests,
      tenant: (id) => limits.of(id, "requestsPerMinute"),
    }),
    streamCounts,
    close() {
      streamCounts.close();
      shared.close();
    },
  };
}
