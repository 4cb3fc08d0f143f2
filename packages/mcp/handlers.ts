import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  ResourceNotFoundError,
} from "@modelcontextprotocol/server";
import type { BaseLogger } from "pino";
import { behindPageUri, type Catalog, type TextLoader, UpstreamError } from "#catalog";
import { CallerGone, type Principal, Refusal } from "#core";
import { isUnavailable } from "#db";
import { ApprovalRequired, type Invoker } from "#invoke";
import type { AccessLog } from "#ledger";
import { asPage } from "./apps.ts";
import type { RequestContext, Work } from "./call.ts";
import { requestNeedsDataNotice } from "./data-notice.ts";
import { offerReviewLink } from "./elicitation.ts";
import { inputRequiredOf, linksAsText } from "./input-required.ts";
import type { PromptMeter } from "./prompt-use/meter.ts";
import type { HostSession } from "./session.ts";
import type { Tasks } from "./tasks/tasks.ts";
import { callTool, UnknownTool } from "./toolbox.ts";
import { refusalResult } from "./tools.ts";

export interface ServerParts {
  catalog: Catalog;
  invoker: Invoker;
  accessLog: AccessLog;
  meter: PromptMeter;
  tasks: Tasks;
}

export interface Caller {
  principal: Principal;
  log: Pick<BaseLogger, "error">;
  /** Called when the request failed because Postgres is unavailable. */
  onOutage(error: unknown): void;
  /** Gives what stands for a stored text in the result. */
  embed(load: TextLoader): Promise<string>;
  /** Runs work with a channel to the host. `target` is the name or URI that the request is about. */
  run<T>(context: RequestContext, target: string, work: Work<T>): Promise<T>;
  /** A 2025-era host has a session, and a later host none. */
  legacy?: { session: HostSession; knowsUrlErrors: boolean; resubscribed(): Promise<void> } | undefined;
}

export const FRESH_HINT = { ttlMs: 0, cacheScope: "private" } as const;
const IMMUTABLE_HINT = { ttlMs: 3_600_000, cacheScope: "private" } as const;

/** What stands for an upstream's -32042, for a host whose revision has no such error. */
const linksFor = ({ legacy }: Caller, err: unknown): string | undefined =>
  legacy && !legacy.knowsUrlErrors ? linksAsText(err) : undefined;

/** Turns an error into a JSON-RPC error. The SDK would send any error's own message to the host. */
export function refuse(caller: Caller, err: unknown): never {
  const { log, onOutage } = caller;
  if (err instanceof ProtocolError) throw err;
  if (err instanceof Refusal) throw new ProtocolError(ProtocolErrorCode.InvalidParams, err.message, { code: err.code });
  const links = linksFor(caller, err);
  if (links) throw new ProtocolError(ProtocolErrorCode.InternalError, links);
  if (err instanceof UpstreamError && "error" in err.answer) {
    const { code, message, data } = err.answer.error;
    throw new ProtocolError(code, message, data);
  }
  if (!(err instanceof CallerGone)) log.error({ err }, "an MCP request failed");
  if (isUnavailable(err)) onOutage(err);
  throw new ProtocolError(ProtocolErrorCode.InternalError, "Countersign could not finish this request. Try again.");
}

/** Runs a request during which an upstream may send the host notifications or questions. */
export function relaying<T>(
  caller: Caller,
  context: RequestContext,
  target: string,
  work: Work<T>,
): Promise<T | InputRequiredResult> {
  const refusing = (err: unknown): never => refuse(caller, err);
  return caller
    .run(context, target, (channel) =>
      work(channel)
        .catch((failure: unknown) => inputRequiredOf(failure, channel))
        .catch(refusing),
    )
    .catch(refusing);
}

export function handleCall(
  parts: ServerParts,
  caller: Caller,
  params: { name: string; arguments?: unknown },
  context: RequestContext,
): Promise<CallToolResult | InputRequiredResult> {
  const { legacy } = caller;
  const needsDataNotice = legacy ? legacy.session.needsDataNotice : requestNeedsDataNotice(context.mcpReq.envelope);
  const form = { isLegacy: legacy !== undefined, needsDataNotice };
  return relaying(caller, context, params.name, (channel) =>
    callTool(parts, caller.principal, params.name, params.arguments, channel, form).catch((error: unknown) => {
      if (error instanceof ApprovalRequired)
        return offerReviewLink(error, context, caller.legacy?.session) ?? refusalResult(error);
      if (error instanceof Refusal && !(error instanceof UnknownTool)) return refusalResult(error);
      const text = linksFor(caller, error);
      if (text) return { isError: true, content: [{ type: "text" as const, text }] };
      throw error;
    }),
  );
}

export function handleRead(
  { catalog }: ServerParts,
  caller: Caller,
  { uri }: { uri: string },
  context: RequestContext,
): Promise<ReadResourceResult | InputRequiredResult> {
  return relaying(caller, context, uri, async (channel): Promise<ReadResourceResult> => {
    const meant = behindPageUri(uri);
    const read = await catalog
      .readContents(caller.principal, meant, channel, { embed: caller.embed })
      .catch((error: unknown) => {
        throw error instanceof Refusal && error.code === "not_found"
          ? new ResourceNotFoundError(uri, error.message)
          : error;
      });
    if ("relayed" in read)
      return (meant === uri ? read.relayed : asPage(read.relayed, meant, uri)) as ReadResourceResult;
    const { mimeType, text, provenance, immutable } = read.own;
    const contents = [{ uri, mimeType, text, _meta: { "countersign/provenance": provenance } }];
    return { contents, ...(immutable && !caller.legacy && IMMUTABLE_HINT) };
  });
}
