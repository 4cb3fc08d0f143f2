import { z } from "zod";

const endpoint = z.url({ protocol: /^https?$/, error: "must look like http://collector:4318" }).optional();
const protocol = z.enum(["http/protobuf", "http/json"], "must be http/protobuf or http/json").optional();

/** The variables that turn tracing on. The OpenTelemetry SDK reads the other OTEL_* ones itself. */
export const TRACING_VARIABLES = {
  OTEL_TRACES_EXPORTER: z.enum(["otlp", "none"], "must be otlp or none").optional(),
  OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: endpoint,
  OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: protocol,
};

/** The operator's OTEL_* variables may be meant for other programs, so they are validated only if tracing is on. */
export function withoutIdleTracing(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  const isAsked = env.OTEL_TRACES_EXPORTER || env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  if (isAsked && !isOff) return { ...env, OTEL_TRACES_EXPORTER: env.OTEL_TRACES_EXPORTER || "otlp" };
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("OTEL_")));
}
