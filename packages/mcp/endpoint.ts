import type { IncomingHttpHeaders } from "node:http";
import {
  type AuthInfo,
  classifyInboundRequest,
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCRequest,
  isSpecType,
  type McpHttpHandler,
  type ProtocolError,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { MAX_BATCH_MESSAGES, Refusal } from "#core";
import type { Database } from "#db";
import type { Keyring } from "#identity";
import { MODERN_REVISION } from "./about.ts";
import { Answer, type RawRequest, type Reply } from "./answer.ts";
import { type Caller, handleCall, handleRead, type ServerParts } from "./handlers.ts";
import { listen } from "./listen.ts";
import { Mailbox } from "./mailbox.ts";
import { hasParamHeadersToCheck, paramHeaderError } from "./param-headers.ts";
import { Parking } from "./parking.ts";
import { type PlainRequest, plainAnswer, plainRequest } from "./plain.ts";
import { serverFor } from "./server.ts";
import { HostSession, URL_ELICITATION_SINCE } from "./session.ts";
import { deliver, runInSession } from "./session-call.ts";
import { followSession } from "./session-stream.ts";
import { Streams, type StreamsContext } from "./streams.ts";
import { declaresTasks, tasksNotDeclared } from "./tasks/methods.ts";
import { Tasks } from "./tasks/tasks.ts";

export interface McpRequest extends Pick<Caller, "principal" | "log">, RawRequest {
  url: string;
  body: unknown;
}

type EndpointContext = StreamsContext & Omit<ServerParts, "tasks"> & { db: Database; keyring: Keyring; origin: string };

function webRequest({ url, headers }: McpRequest): Request {
  const protocol = Object.entries(headers).filter(([name]) => name.startsWith("mcp-")) as [string, string][];
  // Hosts send any Accept, or none. The SDK insists on both types, and every answer from it here is JSON.
  const standard = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  return new Request(url, { method: "POST", headers: { ...Object.fromEntries(protocol), ...standard } });
}

const replyOf = async (response: Response): Promise<Reply> => ({
  status: response.status,
  headers: Object.fromEntries(response.headers),
  text: await response.text(),
});

const badRequest = (id: unknown, { code, message, data }: ProtocolError): Reply => ({
  status: 400,
  headers: { "content-type": "application/json" },
  text: JSON.stringify({ jsonrpc: "2.0", id: id ?? null, error: { code, message, data } }),
});

/** The SDK never answers a cancelled request, so a batch that cancels one of its own would be held open for ever. */
function withoutCancellations(body: unknown): unknown {
  if (!Array.isArray(body) || !body.some(isJSONRPCRequest)) return body;
  return body.filter((message) => message?.method !== "notifications/cancelled");
}

/** Hosts send `null` for parameters that they mean to leave out, and the SDK would refuse them. */
function dropNullParams(message: unknown): void {
  const params = (message as { params?: Record<string, unknown> } | null)?.params;
  for (const name of ["arguments", "cursor"]) if (params?.[name] === null) delete params[name];
}

/** Streamable HTTP for both protocol eras. The caller has checked Host, Origin and the token. */
export class McpEndpoint {
  readonly #streams: Streams;
  readonly #mailbox: Mailbox;
  readonly #parking: Parking;
  readonly #modern: McpHttpHandler;

  private readonly context: EndpointContext & ServerParts;

  constructor(given: EndpointContext) {
    this.#mailbox = new Mailbox(given);
    const context = { ...given, tasks: new Tasks(given, this.#mailbox) };
    this.context = context;
    this.#streams = new Streams(context);
    this.#parking = new Parking(this.#mailbox, context);
    this.#modern = createMcpHandler(
      ({ authInfo }) => serverFor(context, authInfo?.extra?.caller as Caller),
      // `post` serves a valid `subscriptions/listen` itself. With a limit of 0, the SDK only refuses the rest.
      { legacy: "reject", maxSubscriptions: 0 },
    );
  }

  /** Gives the answer, or nothing when it took the response for a stream. */
  async post(post: McpRequest): Promise<Reply | undefined> {
    const { principal, headers, body } = post;
    if (Array.isArray(body) && body.length > MAX_BATCH_MESSAGES) {
      throw new Refusal("too_large", `A batch may hold at most ${MAX_BATCH_MESSAGES} messages.`);
    }
    for (const message of Array.isArray(body) ? body : [body]) {
      dropNullParams(message);
      if (!hasParamHeadersToCheck(headers, message)) continue;
      const mismatch = await paramHeaderError(this.context.catalog, principal, headers, message.params);
      if (mismatch) return badRequest(Array.isArray(body) ? null : message.id, mismatch);
    }
    const answer = new Answer(post);
    const plain = plainRequest(headers, body);
    if (plain) return answer.finish(this.#plain(post, plain, answer));

    const version = headers["mcp-protocol-version"] as string | undefined;
    const method = headers["mcp-method"] as string | undefined;
    const route = classifyInboundRequest({
      httpMethod: "POST",
      protocolVersionHeader: version,
      mcpMethodHeader: method,
      body,
    });
    if (route.kind === "legacy") return answer.finish(this.#legacy(post, answer));

    if (
      route.kind === "modern" &&
      route.messageKind === "request" &&
      version === MODERN_REVISION &&
      method === "subscriptions/listen"
    ) {
      const filter = route.message.params?.notifications;
      if (!isSpecType.SubscriptionFilter(filter))
        throw new Refusal("invalid_input", "notifications: not a subscription filter.");
      if ("taskIds" in filter && !declaresTasks(route.message.params?._meta))
        return badRequest(route.message.id, tasksNotDeclared());
      await listen(this.#streams, principal, route.message.id, filter, post.takeResponse);
      return undefined;
    }
    return answer.finish(this.#serve(post, this.#callerOf(post, answer)));
  }

  /** A 2025-era host's stream. It takes the response. */
  stream(request: McpRequest): Promise<void> {
    const lastEventId = Number(request.headers["last-event-id"]);
    return followSession(
      this.#streams,
      this.#mailbox,
      this.#session(request),
      Number.isSafeInteger(lastEventId) ? lastEventId : 0,
      request.takeResponse,
    );
  }

  async endSession(request: McpRequest): Promise<void> {
    const session = this.#session(request);
    await session.unsubscribe();
    await this.#resubscribed(session);
  }

  #resubscribed(session: HostSession): Promise<void> {
    return this.#mailbox.post(session.by, session.topic, {}, { everywhere: true });
  }

  /** The 2026 revision has no sessions, and so no GET or DELETE. */
  takesOnlyPost(headers: IncomingHttpHeaders): boolean {
    return headers["mcp-protocol-version"] === MODERN_REVISION;
  }

  #session({ principal, headers }: McpRequest): HostSession {
    return HostSession.of(this.context.db, principal, String(headers["mcp-session-id"] ?? ""));
  }

  /** Ends the streams. Calls that are under way finish. */
  drain(): void {
    this.#streams.closeAll();
    this.context.tasks.drain();
    void this.#parking.drain();
  }

  /** Waits for parked calls, which have no open HTTP request to keep the server from stopping. */
  close(): Promise<void> {
    return this.#parking.drain();
  }

  /** With a session, the caller is a 2025-era host. */
  #callerOf({ principal, log, headers, body }: McpRequest, answer: Answer, session?: HostSession): Caller {
    this.context.meter.active(principal);
    const batched = Array.isArray(body);
    return {
      principal,
      log,
      // A batch is not failed as a whole, because its other messages may have run.
      onOutage: (error) => batched || answer.failWith(error),
      embed: (load) => answer.texts.embed(load),
      run: (context, target, work) =>
        session
          ? runInSession(this.#mailbox, session, answer, context, work, batched)
          : this.#parking.run(principal, answer, context, target, work),
      legacy: session && {
        session,
        knowsUrlErrors:
          String(headers["mcp-protocol-version"] ?? "") >= URL_ELICITATION_SINCE ||
          Boolean(session.capabilities.elicitation?.url),
        resubscribed: () => this.#resubscribed(session),
      },
    };
  }

  /** The fast path: runs a handler directly, because the SDK's dispatch costs more than the handler does. */
  async #plain(post: McpRequest, request: PlainRequest, answer: Answer): Promise<Reply> {
    const caller = this.#callerOf(post, answer, request.modern ? undefined : this.#session(post));
    const outcome =
      request.method === "tools/call"
        ? handleCall(this.context, caller, request.params, request.context)
        : handleRead(this.context, caller, request.params, request.context);
    const text = await outcome.then(
      (result) => plainAnswer(caller.principal.tenantId, request, result),
      () => undefined,
    );
    if (text) return { status: 200, headers: { "content-type": "application/json" }, text };
    // The SDK validates and formats any other outcome. It is given the outcome, so the work does not run twice.
    return this.#serve(post, { ...caller, run: () => outcome as Promise<never> });
  }

  async #legacy(post: McpRequest, answer: Answer): Promise<Reply> {
    const begun = isInitializeRequest(post.body)
      ? HostSession.begin(this.context.db, post.principal, post.body.params)
      : undefined;
    const session = begun ?? this.#session(post);
    for (const message of [post.body].flat()) await deliver(this.#mailbox, session, message);
    const reply = await this.#serve(post, this.#callerOf(post, answer, session));
    if (begun && reply.status === 200) reply.headers["mcp-session-id"] = begun.id;
    return reply;
  }

  async #serve(post: McpRequest, caller: Caller): Promise<Reply> {
    const { principal, legacy } = caller;
    if (!legacy) {
      const scopes = [...principal.scopes];
      const authInfo: AuthInfo = { token: "", clientId: principal.client.id, scopes, extra: { caller } };
      return replyOf(await this.#modern.fetch(webRequest(post), { authInfo, parsedBody: post.body }));
    }
    // A new transport each time, so any replica can serve any request. The SDK's own fallback would answer in SSE,
    // which not every host reads.
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    const server = serverFor(this.context, caller);
    await server.connect(transport);
    try {
      const parsedBody = withoutCancellations(post.body);
      return await replyOf(await transport.handleRequest(webRequest(post), { parsedBody }));
    } finally {
      await server.close();
    }
  }
}
