import { validateHeaderValue } from "node:http";
import { LRUCache } from "lru-cache";
import { APPROVAL_HEADER, connectorPlaceOf, type McpRevision } from "#api";
import { digestOf, httpInputDigest, IDENTITY_HEADER_SECONDS, MAX_UPSTREAM_BYTES, Refusal } from "#core";
import { NotSent, OutcomeLost } from "#invoke";
import { limitBody, OutboundError, Secrets, type TextRequest, TextResponse } from "#outbound";
import type { ProviderContext } from "./context.ts";
import { signApproval } from "./credentials/approval-statement.ts";
import { challengeIn } from "./credentials/challenge.ts";
import { connectionRequired, oauthClientOf, widerGrantRequired } from "./credentials/connections.ts";
import { type Acting, IDENTITY_HEADER, signIdentity } from "./credentials/identity-header.ts";
import { setQueryKey } from "./credentials/query-key.ts";
import { SHARED, type StoredTokens, TokenStore } from "./credentials/tokens.ts";
import { AnswerTooLarge, type Repeatable, type ServiceClient } from "./driver.ts";
import type { Provider } from "./record.ts";
import { followRedirects, isSafeMethod, type RedirectOptions, type ResponseHead, sendOnce } from "./redirects.ts";
import { SessionStore } from "./sessions/store.ts";
import { readSecret } from "./texts.ts";
import { type Sending, ThroughConnector } from "./through-connector.ts";

// Bounded, because the SSE transport of 2024 gives each session its own URL.
const REMEMBERED_REDIRECTS = 32;

// An answer is in memory as bytes, as text and as values, and how long it will be is not known before its end.
const ROOM_BYTES = 3 * MAX_UPSTREAM_BYTES;

type HeaderMap = TextRequest["headers"];
type Asked = TextRequest & Repeatable & { content?: string | Uint8Array | undefined };
type Open<T> = (url: URL, headers: HeaderMap) => Promise<T>;

/** A value that HTTP cannot carry fails here, where it is certain that nothing was sent. */
function setHeader(headers: HeaderMap, name: string, value: string): void {
  validateHeaderValue(name, value.trim());
  const key = name.toLowerCase();
  // A credential that is a cookie goes beside those of an MCP session.
  headers[key] = key === "cookie" && headers.cookie ? `${value.trim()}; ${headers.cookie}` : value.trim();
}

const routes = new WeakMap<Provider, string>();

/** Reading definitions opens its own session, which must never replace the one in which a member calls tools. */
export type Purpose = "calls" | "reading";

/** With no member, the client is the gateway's own, for reading definitions. */
export function clientKey(provider: Provider, member: Acting | undefined, purpose: Purpose = "calls"): string {
  const { id, url, namespace, credential, secret, stateless, protocol } = provider;
  if (!routes.has(provider))
    routes.set(provider, digestOf({ url, namespace, credential, secret, stateless, protocol }));
  return `${id} ${member?.memberId} ${member?.roles} ${routes.get(provider)} ${purpose}`;
}

export class HttpServiceClient implements ServiceClient {
  readonly key: string;
  readonly tenantId: string;
  readonly url: string;
  readonly provider: string;
  readonly namespace: string;
  readonly protocol: McpRevision | undefined;
  readonly sessions: SessionStore | undefined;
  readonly #home: URL;
  /** Set if the provider is a connector's server. Nothing of it then goes through `outbound`. */
  readonly #connector: ThroughConnector | undefined;
  readonly #secrets = new Secrets();
  readonly #tokens: TokenStore;
  /** Where an MCP server last redirected a POST that was safe to repeat, by the address that was asked for. */
  #moved: LRUCache<string, URL> | undefined;
  #secret: { value: string | undefined } | undefined;
  #identity: { jwt: string; until: number } | undefined;

  constructor(
    private readonly context: ProviderContext,
    private readonly registered: Provider,
    private readonly member: Acting | undefined,
    readonly changed: ServiceClient["changed"],
    purpose: Purpose = "calls",
  ) {
    this.key = clientKey(registered, member, purpose);
    this.tenantId = registered.tenantId;
    this.url = registered.url;
    this.#home = new URL(registered.url);
    const place = connectorPlaceOf(registered.url);
    this.#connector = place && new ThroughConnector(context.connectors, registered, place, member?.memberId);
    this.provider = registered.name;
    this.namespace = registered.namespace;
    this.protocol = registered.protocol;
    if (member && purpose === "calls" && registered.kind === "mcp" && !registered.stateless)
      this.sessions = new SessionStore(context, registered, member.memberId);
    this.#tokens = new TokenStore(context, registered, this.#isPersonal ? (member?.memberId ?? "") : SHARED);
  }

  get #isPersonal(): boolean {
    return this.registered.credential?.type === "oauth";
  }

  scrub<T>(value: T): T {
    return this.#secrets.scrub(value);
  }

  async makeRoom(until: AbortSignal, isRead: boolean): Promise<void> {
    const { inFlight } = this.context;
    await inFlight.hold(this.tenantId, ROOM_BYTES, until).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      if (isRead) throw new NotSent(error.message, "rate_limited", { retryAfter: 1 });
      inFlight.count(this.tenantId, ROOM_BYTES, until);
    });
  }

  async requireCredential(): Promise<void> {
    if (this.#isPersonal && !(await this.#tokens.exists())) throw this.#unconnected();
  }

  async fetch(
    url: string | URL,
    init: RequestInit & Repeatable = {},
    maxBytes = MAX_UPSTREAM_BYTES,
  ): Promise<Response> {
    const { method = "GET", body, signal, repeatable = isSafeMethod(method), approved } = init;
    const asked = {
      method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: signal ?? undefined,
      repeatable,
      approved,
      content: body as string | Uint8Array | undefined,
    };
    const { response } = await this.#follow(new URL(url), asked, async (to, headers) => {
      const response = await (this.#connector?.open(to, this.#sending(to, headers, asked)) ??
        this.context.outbound.open(to, { method, body, signal, headers }, { once: !repeatable }));
      const cancel = (): void => void response.body?.cancel().catch(() => {});
      return { response, status: response.status, header: (name: string) => response.headers.get(name), cancel };
    });
    const limited =
      response.body && limitBody(response.body, maxBytes, (cause) => this.#broken(cause, maxBytes, asked));
    return new Response(limited, { status: response.status, headers: response.headers });
  }

  request(asked: TextRequest & Repeatable): Promise<TextResponse> {
    return this.#follow(this.#home, asked, async (to, headers) => {
      const response = await (this.#connector?.request(to, {
        ...this.#sending(to, headers, asked),
        content: asked.body,
      }) ?? this.context.outbound.request(to, { ...asked, headers }));
      return new TextResponse(response, MAX_UPSTREAM_BYTES, (cause) => this.#broken(cause, MAX_UPSTREAM_BYTES, asked));
    });
  }

  /** The status of the provider's own URL. No redirect is followed, because it could lead to an operation. */
  async head(signal: AbortSignal): Promise<number> {
    const asked = { method: "HEAD", headers: {}, signal };
    const open: Open<ResponseHead> = async (to, headers) => {
      const { status } = await (this.#connector ?? this.context.outbound).open(to, { ...asked, headers });
      return { status, header: () => null, cancel: () => {} };
    };
    return (await this.#sendAsMember(this.#home, {}, (to, headers) => this.#send(to, headers, asked, open))).status;
  }

  async #follow<T extends ResponseHead>(start: URL, asked: Asked, open: Open<T>): Promise<T> {
    const { method, headers, repeatable = isSafeMethod(method) } = asked;
    const send: Open<T> = (to, sent) => this.#send(to, sent, asked, open);
    const journey: RedirectOptions<T> = {
      provider: this.provider,
      home: this.#home.origin,
      send: (to, atHome) =>
        atHome ? this.#sendAsMember(to, headers, send) : send(to, { accept: headers.accept ?? "*/*" }),
    };
    if (!repeatable) return sendOnce(this.#moved?.get(start.href) ?? start, journey);
    const { answer, url } = await followRedirects(start, method, journey);
    // Only MCP redirects are remembered: an OpenAPI operation must go to the URL that its preview showed.
    if (this.registered.kind !== "mcp" || isSafeMethod(method)) return answer;
    if (url === start) this.#moved?.delete(start.href);
    else {
      this.#moved ??= new LRUCache({ max: REMEMBERED_REDIRECTS });
      this.#moved.set(start.href, url);
    }
    return answer;
  }

  /** A 401 means that nothing was done, so the request is sent once more with a new token. */
  async #sendAsMember<T extends ResponseHead>(url: URL, given: HeaderMap, send: Open<T>, refused?: string): Promise<T> {
    const { [IDENTITY_HEADER]: _identity, [APPROVAL_HEADER]: _approval, ...headers } = given;
    // A copy, so that a key in the query is not carried along a redirect or remembered.
    const to = this.registered.credential?.type === "keys" ? new URL(url) : url;
    const held = await this.#authorize(to, headers, refused).catch((error: unknown) => {
      throw error instanceof NotSent ? error : this.#unprepared(error);
    });
    const answer = await send(to, headers);
    if (answer.status === 403 && held && this.#isPersonal) await this.#refuseIfTooNarrow(answer, held);
    if (answer.status !== 401 || !held) return answer;
    if (refused && !this.#isPersonal) return answer;
    answer.cancel();
    if (refused) throw this.#unconnected();
    return this.#sendAsMember(url, given, send, held.access);
  }

  /** RFC 6750 §3.1: `insufficient_scope` refuses a request for its token. It is the member who sends it again. */
  async #refuseIfTooNarrow(answer: ResponseHead, held: StoredTokens): Promise<void> {
    const { error, scope } = await challengeIn(answer.header("www-authenticate"));
    if (error !== "insufficient_scope" || !this.member) return;
    answer.cancel();
    const mayHelp = await this.#tokens.demand(held, scope).catch((failure: unknown) => {
      throw this.#unprepared(failure);
    });
    if (mayHelp) throw widerGrantRequired(this.context.origin, this.member.tenantSlug, this.provider);
    throw new NotSent(
      `Nothing ran: ${this.provider} needs access that your account was asked for and did not get. Tell an admin.`,
    );
  }

  /** Adds the credential and identity headers. Gives the tokens that it used, if any. */
  async #authorize(url: URL, headers: HeaderMap, refused: string | undefined): Promise<StoredTokens | undefined> {
    const { context, registered, member } = this;
    if (member) {
      if (!this.#identity || this.#identity.until < Date.now()) {
        const until = Date.now() + (IDENTITY_HEADER_SECONDS * 1000) / 2;
        this.#identity = { jwt: await signIdentity(context, this.url, member), until };
      }
      setHeader(headers, IDENTITY_HEADER, this.#identity.jwt);
    }
    const { credential } = registered;
    if (!credential) return undefined;
    this.#secret ??= { value: await readSecret(context, registered) };
    const secret = this.#secret.value;
    if (credential.type === "keys") {
      const values = JSON.parse(String(secret)) as string[];
      for (const [at, key] of credential.keys.entries()) {
        const value = values[at] as string;
        this.#secrets.add(value);
        if (key.in === "header") setHeader(headers, key.name, value);
        else setQueryKey(url, key.name, value);
      }
      return undefined;
    }
    if (credential.type === "header" || credential.type === "basic") {
      const isHeader = credential.type === "header";
      const value = isHeader
        ? String(secret)
        : `Basic ${Buffer.from(`${credential.username}:${secret}`).toString("base64")}`;
      if (!isHeader) this.#secrets.add(secret);
      this.#secrets.add(value);
      setHeader(headers, isHeader ? credential.name : "authorization", value);
      return undefined;
    }
    const held = await this.#tokens.current(oauthClientOf(context, registered, secret), refused);
    if (!held)
      throw this.#isPersonal ? this.#unconnected() : new NotSent(`${this.provider} refused its client credentials.`);
    for (const one of [secret, held.refresh, held.access]) this.#secrets.add(one);
    setHeader(headers, "authorization", `Bearer ${held.access}`);
    return held;
  }

  /** Adds the statement to a request that spends an approval. `process` is the connector's instance that will get it. */
  async #addStatement(url: URL, headers: HeaderMap, asked: Asked, process?: string): Promise<void> {
    const { approved, method, content } = asked;
    if (!approved || !this.member) return;
    approved.process = process;
    const { memberId: sub, tenantSlug: slug } = this.member;
    const path = url.pathname.slice(this.#home.pathname.replace(/\/$/, "").length) + url.search;
    const input = approved.input ?? httpInputDigest(method, path, content);
    const claims = { ...approved, input, aud: this.url, sub, tenant: { id: this.tenantId, slug } };
    headers[APPROVAL_HEADER] = await signApproval(this.context, claims).catch((error: unknown) => {
      throw this.#unprepared(error);
    });
  }

  /** Through a connector, the statement is signed once the instance is chosen. */
  #sending(url: URL, headers: HeaderMap, asked: Asked): Sending {
    const { method, content, signal, approved } = asked;
    const chosen = approved && ((instance: string) => this.#addStatement(url, headers, asked, instance));
    return { method, headers, content, signal, chosen, preferred: approved?.process };
  }

  async #send<T>(url: URL, headers: HeaderMap, asked: Asked, open: Open<T>): Promise<T> {
    const { signal } = asked;
    if (asked.approved && !this.#connector) await this.#addStatement(url, headers, asked);
    if (signal?.aborted) throw new NotSent(`The call to ${this.provider} was cancelled before it was sent.`);
    return open(url, headers).catch((error: unknown) => {
      if (!(error instanceof OutboundError)) throw error;
      if (error.sent) throw new OutcomeLost(`${this.provider} did not answer. ${error.message}`);
      throw new NotSent(`${this.provider} cannot be reached. ${error.message}`);
    });
  }

  #broken(cause: "too large" | "cut off", maxBytes: number, { signal }: TextRequest): OutcomeLost {
    if (cause === "too large")
      return new AnswerTooLarge(
        `The answer of ${this.provider} is larger than the limit of ${maxBytes / 2 ** 20} MiB.`,
      );
    return new OutcomeLost(
      `The answer of ${this.provider} ${signal?.aborted ? "did not end in time" : "was cut off"}.`,
    );
  }

  #unconnected(): NotSent {
    if (this.member) return connectionRequired(this.context.origin, this.member.tenantSlug, this.provider);
    return new NotSent(
      `An admin must connect their account, so that ${this.provider} can be read.`,
      "connection_required",
    );
  }

  #unprepared(err: unknown): NotSent {
    this.context.log.error({ err, provider: this.provider }, "a provider's credential could not be read");
    return new NotSent(`The credential of ${this.provider} could not be read. Try again.`);
  }
}
