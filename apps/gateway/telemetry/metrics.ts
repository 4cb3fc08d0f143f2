import { once } from "node:events";
import { createServer } from "node:http";
import { collectDefaultMetrics, Registry } from "prom-client";
import type { Services } from "../services.ts";
import { countActivity } from "./activity.ts";
import { openProbes } from "./probes.ts";
import type { Telemetry } from "./telemetry.ts";

/** Serves `/metrics` from a server of its own, which shares no route with the public one. */
export async function startMetrics(services: Services, port: number): Promise<Telemetry> {
  const { config, log } = services;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const activity = countActivity(registry);
  const probes = openProbes(registry, services);

  const server = createServer(async (request, response) => {
    if (request.url?.split("?")[0] !== "/metrics")
      return void response.writeHead(404).end("Metrics are at /metrics.\n");
    try {
      await probes.look();
      const text = await registry.metrics();
      response.writeHead(200, { "content-type": registry.contentType }).end(text);
    } catch (err) {
      log.error({ err }, "the metrics could not be collected");
      response.writeHead(500).end();
    }
  });
  await once(server.listen(port, config.METRICS_HOST), "listening").catch((error: Error) => {
    throw new Error(`Cannot listen on METRICS_HOST ${config.METRICS_HOST} and METRICS_PORT ${port}: ${error.message}`);
  });
  return {
    watch: activity.watch,
    async close() {
      server.close().closeAllConnections();
      await Promise.all([activity.close(), probes.close()]);
    },
  };
}
