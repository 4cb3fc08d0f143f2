import type { Logger } from "pino";
import type { LimitsInForce } from "#db";
import type { Config } from "../config.ts";
import { Rates } from "./rates.ts";
import { SharedCounts } from "./shared.ts";
import { StreamCounts } from "./streams.ts";
import { reportUse } from "./use.ts";

/** What each member and each tenant may use of all replicas together. */
export interface Limits {
  rates: Rates;
  streamCounts: StreamCounts;
  close(): void;
}

export function openLimits(config: Config, limits: LimitsInForce, log: Logger): Limits {
  const shared = new SharedCounts(config.REDIS_URL, log);
  const streamCounts = new StreamCounts(shared, config.LIMIT_STREAMS, limits);
  const stopReporting = reportUse(shared, limits);
  return {
    rates: new Rates(shared, config.LIMIT_REQUESTS_PER_MINUTE, limits),
    streamCounts,
    close() {
      stopReporting();
      streamCounts.close();
      shared.close();
    },
  };
}
