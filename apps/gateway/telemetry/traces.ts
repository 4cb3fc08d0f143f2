import {
  type Context,
  DiagLogLevel,
  diag,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { parseTraceParent, setGlobalErrorHandler } from "@opentelemetry/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import type { FastifyReply, FastifyRequest } from "fastify";
import { activeSpan, VERSION } from "#core";
import { watchOutbound } from "#outbound";
import type { Services } from "../services.ts";
import { COMMAND_RUNS, type CommandRun, onCommandEnd, outcomeOf } from "./commands.ts";
import { mcpMessagesOf, mcpMethodOf, routeOf, statusOf } from "./requests.ts";
import type { Telemetry } from "./telemetry.ts";

const UNTRACED_ROUTES = ["/healthz", "/readyz"];
const FAILED_OUTCOMES = ["error", "failed", "upstream_failed", "outcome_unknown"];

/** A span in the form that `activeSpan` holds. */
class Open {
  traceparent: string | undefined;

  constructor(readonly span: Span) {
    const { traceId, spanId, traceFlags } = span.spanContext();
    this.traceparent = `00-${traceId}-${spanId}-0${traceFlags & 1}`;
  }

  /** A failure has no message, because an error's text can quote content. */
  end(failed: boolean): void {
    if (failed) this.span.setStatus({ code: SpanStatusCode.ERROR });
    this.span.end();
    this.traceparent = undefined;
  }
}

function current(): Context | undefined {
  const open = activeSpan.getStore() as Open | undefined;
  return open?.traceparent ? trace.setSpan(ROOT_CONTEXT, open.span) : undefined;
}

/** Only `traceparent` is taken. `tracestate` and `baggage` are a caller's free text, which no policy or reviewer sees. */
function remoteParent(traceparent: unknown): SpanContext | undefined {
  const parsed = typeof traceparent === "string" && parseTraceParent(traceparent);
  return parsed ? { ...parsed, isRemote: true } : undefined;
}

/** Spans for requests, commands and outbound calls. They hold patterns, codes and ids, and nothing that a caller wrote. */
export function startTraces({ config, log }: Services): Telemetry {
  const warn = (message: string): void => log.warn({ source: "traces" }, message);
  diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  const exportFailed = (error: unknown): void => {
    const { code, name } = error as NodeJS.ErrnoException;
    warn(`spans could not be exported (${code ?? name})`);
  };
  setGlobalErrorHandler(exportFailed);

  const protocol = config.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? config.OTEL_EXPORTER_OTLP_PROTOCOL;
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "countersign", "service.version": VERSION }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(protocol === "http/json" ? new JsonExporter() : new ProtobufExporter())],
  });
  const tracer = provider.getTracer("countersign", VERSION);

  function openRequest(request: FastifyRequest, startTime: number): Open {
    const route = routeOf(request);
    const [message, ...more] = mcpMessagesOf(request, route);
    const mcpMethod = message === undefined ? undefined : more.length > 0 ? "batch" : mcpMethodOf(message);
    // SEP-414: `_meta` names the host's own span. The header may be that of a proxy, or of the connection.
    const inMeta = more.length > 0 ? undefined : remoteParent(message?.params?._meta?.traceparent);
    const inHeader = remoteParent(request.headers.traceparent);
    const parent = inMeta ?? inHeader;
    const attributes = {
      "http.request.method": request.method,
      "http.route": route,
      "mcp.method.name": mcpMethod,
      "countersign.request.id": request.id,
      "countersign.tenant.id": request.principal?.tenantId,
    };
    return new Open(
      tracer.startSpan(
        mcpMethod ?? `${request.method} ${route}`,
        { kind: SpanKind.SERVER, startTime, attributes, links: inMeta && inHeader ? [{ context: inHeader }] : [] },
        parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
      ),
    );
  }

  // A request's parent span may be named in its body, so its own span is created late and backdated.
  const requests = new WeakMap<FastifyRequest, { start: number; open?: Open }>();
  function arrived(request: FastifyRequest, reply: FastifyReply): void {
    const seen: { start: number; open?: Open } = { start: performance.now() };
    requests.set(request, seen);
    reply.raw.on("close", () => {
      seen.open ??= openRequest(request, seen.start);
      const status = statusOf(reply);
      seen.open.span.setAttribute("http.response.status_code", status);
      seen.open.end(status >= 500);
    });
  }

  const commands = new WeakMap<CommandRun, Open>();
  COMMAND_RUNS.start.bindStore(activeSpan, (run) => {
    const attributes = { "countersign.tenant.id": run.by.tenantId };
    const open = new Open(tracer.startSpan("command", { attributes }, current() ?? ROOT_CONTEXT));
    commands.set(run, open);
    return open;
  });
  const stopCommands = onCommandEnd((run) => {
    const open = commands.get(run);
    const outcome = outcomeOf(run);
    if (run.command) open?.span.updateName(`command ${run.command.name}`);
    open?.span.setAttributes({ "countersign.effect": run.command?.effect, "countersign.outcome": outcome });
    open?.end(FAILED_OUTCOMES.includes(outcome));
  });

  const stopOutbound = watchOutbound(({ method, origin, offerHeader }) => {
    const parent = current();
    if (!parent) return undefined;
    const attributes = { "http.request.method": method, "server.address": URL.parse(origin)?.hostname };
    const open = new Open(tracer.startSpan(method, { kind: SpanKind.CLIENT, attributes }, parent));
    offerHeader("traceparent", String(open.traceparent));
    let refused = false;
    return {
      answered(status) {
        refused = status >= 400;
        open.span.setAttribute("http.response.status_code", status);
      },
      ended(failure) {
        if (failure) open.span.setAttribute("error.type", failure);
        open.end(refused || failure !== undefined);
      },
    };
  });

  return {
    watch(app) {
      app.addHook("onRequest", (request, reply, done) => {
        if (!UNTRACED_ROUTES.includes(routeOf(request))) arrived(request, reply);
        done();
      });
      app.addHook("preValidation", (request, _reply, done) => {
        const seen = requests.get(request);
        if (!seen) return done();
        seen.open ??= openRequest(request, seen.start);
        activeSpan.run(seen.open, done);
      });
    },
    async close() {
      COMMAND_RUNS.start.unbindStore(activeSpan);
      stopCommands();
      stopOutbound();
      await provider.shutdown().catch(exportFailed);
    },
  };
}
