import type { Services } from "../services.ts";
import type { Telemetry } from "./telemetry.ts";

/** Starts what is configured. The rest is not even loaded. */
export async function startTelemetry(services: Services): Promise<Telemetry> {
  const { METRICS_PORT, OTEL_TRACES_EXPORTER } = services.config;
  const parts: Telemetry[] = [];
  if (METRICS_PORT) parts.push(await (await import("./metrics.ts")).startMetrics(services, METRICS_PORT));
  if (OTEL_TRACES_EXPORTER) parts.push((await import("./traces.ts")).startTraces(services));
  return {
    watch(app) {
      for (const part of parts) part.watch(app);
    },
    async close() {
      await Promise.all(parts.map((part) => part.close()));
    },
  };
}
