import type { FastifyInstance } from "fastify";

export interface Telemetry {
  /** Adds hooks, which must be the app's first: a later one does not run for a request that an earlier one refused. */
  watch(app: FastifyInstance): void;
  close(): Promise<void>;
}
