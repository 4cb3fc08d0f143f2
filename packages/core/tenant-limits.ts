import { z } from "zod";

const upTo = (max: number, meaning: string): z.ZodNumber => z.int().min(1).max(max).describe(meaning);

/** What the operator can set for one tenant. */
export const TenantLimits = z.object({
  requestsPerMinute: upTo(1_000_000_000, "requests in a minute, on all replicas"),
  streams: upTo(100_000_000, "open streams, on all replicas"),
  connections: upTo(1_000, "Postgres connections for reads, on each replica"),
  inFlightMib: upTo(1_000_000, "MiB of large requests and answers in memory, on each replica"),
  openCalls: upTo(1_000_000, "calls to services that have not ended, on each replica"),
  threads: upTo(4, "threads for costly rules, schemas and expressions, on each replica"),
  jobs: upTo(1_000, "jobs at once, on each replica"),
  storageMib: upTo(1_000_000_000, "MiB of stored versions, drafts and results"),
});
export type TenantLimits = z.infer<typeof TenantLimits>;
