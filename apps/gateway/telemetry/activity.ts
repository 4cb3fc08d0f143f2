import type { ServerResponse } from "node:http";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Counter, Gauge, Histogram, type Registry } from "prom-client";
import { MAX_BATCH_MESSAGES, REPORTS, Refusal } from "#core";
import { watchOutbound } from "#outbound";
import { onCommandEnd, outcomeOf } from "./commands.ts";
import { mcpMessagesOf, mcpMethodOf, routeOf, statusOf } from "./requests.ts";
import type { Telemetry } from "./telemetry.ts";

const BUCKETS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

const secondsSince = (start: number): number => (performance.now() - start) / 1000;

/** Counts what this replica does. Label values come from fixed sets, so no caller can add a series. */
export function countActivity(registry: Registry): Telemetry {
  const define = (name: string, help: string, ...labelNames: string[]) => ({
    name: `countersign_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = (...spec: Parameters<typeof define>): Counter => new Counter(define(...spec));
  const histogram = (...spec: Parameters<typeof define>): Histogram =>
    new Histogram({ ...define(...spec), buckets: BUCKETS_SECONDS });

  const requests = counter("http_requests_total", "Requests that ended.", "method", "route", "status");
  const latency = histogram("http_request_duration_seconds", "Time to answer, event streams apart.", "route");
  const messages = counter("mcp_messages_total", "JSON-RPC messages from signed-in hosts.", "method");
  const commands = counter("commands_total", "Commands run or refused.", "effect", "outcome");
  const limited = counter("rate_limited_total", "Requests answered 429, and commands refused by a limit.", "level");
  const upstream = counter("upstream_requests_total", "Outbound HTTP requests that ended.", "outcome");
  const upstreamLatency = histogram("upstream_response_seconds", "Time until an outbound request's answer begins.");
  const lost = counter("unknown_outcomes_total", "Effects outside whose outcome became unknown.", "kind");
  const dropped = counter("access_log_dropped_total", "Access records lost to a full buffer.");
  const stamps = counter("timestamps_total", "Queries to the timestamp authority.", "outcome");
  const streams = new Gauge(define("open_streams", "Event streams that are open."));

  // `increase` misses the first event of a series that did not exist before it.
  for (const level of ["request", "command"]) limited.inc({ level }, 0);
  for (const kind of ["approved", "write"]) lost.inc({ kind }, 0);
  for (const outcome of ["ok", "failed"]) stamps.inc({ outcome }, 0);

  const streaming = new WeakSet<ServerResponse>();
  const streamClosed = (): void => streams.dec();
  const reports: Record<Exclude<keyof typeof REPORTS, "storageRefused">, (message: unknown) => void> = {
    streamOpened(message) {
      const response = message as ServerResponse;
      if (response.closed) return;
      streaming.add(response.on("close", streamClosed));
      streams.inc();
    },
    accessRecordDropped: () => dropped.inc(),
    outcomeLost: (kind) => lost.inc({ kind: String(kind) }),
    timestampAsked: (outcome) => stamps.inc({ outcome: String(outcome) }),
  };

  const stops = [
    ...Object.entries(reports).map(([name, listener]) => {
      const channel = REPORTS[name as keyof typeof REPORTS];
      channel.subscribe(listener);
      return () => channel.unsubscribe(listener);
    }),
    onCommandEnd((run) => {
      const outcome = outcomeOf(run);
      commands.inc({ effect: run.command?.effect ?? "unresolved", outcome });
      if (outcome === "rate_limited") limited.inc({ level: "command" });
      // An approved call's lost outcome is counted when its request changes state, and not again at each refusal.
      if (outcome === "outcome_unknown" && run.error instanceof Refusal && !run.error.details.approvalId)
        lost.inc({ kind: "write" });
    }),
    watchOutbound(() => {
      const start = performance.now();
      let outcome = "";
      return {
        answered(status) {
          outcome = `${Math.min(Math.floor(status / 100), 5)}xx`;
          upstreamLatency.observe(secondsSince(start));
        },
        ended: (failure) => upstream.inc({ outcome: failure ?? outcome }),
      };
    }),
  ];

  function countRequest(request: FastifyRequest, reply: FastifyReply, start: number): void {
    const [route, status] = [routeOf(request), statusOf(reply)];
    requests.inc({ method: request.method, route, status });
    if (!streaming.has(reply.raw)) latency.observe({ route }, secondsSince(start));
    if (status === 429) limited.inc({ level: "request" });
    const sent = mcpMessagesOf(request, route);
    if (sent.length <= MAX_BATCH_MESSAGES) for (const one of sent) messages.inc({ method: mcpMethodOf(one) });
  }

  return {
    watch(app) {
      app.addHook("onRequest", (request, reply, done) => {
        const start = performance.now();
        // `onResponse` misses a client that leaves first, which is how most streams end.
        reply.raw.on("close", () => countRequest(request, reply, start));
        done();
      });
    },
    async close() {
      for (const stop of stops) stop();
    },
  };
}
