import { IncomingMessage, type ServerResponse } from "node:http";
import type Provider from "oidc-provider";
import type { KoaContextWithOIDC, Session } from "oidc-provider";
import type { Logger } from "pino";
import { MAX_DEVICE_CODES_PER_ADDRESS, MAX_REGISTRATIONS_PER_ADDRESS, OUTAGE_RETRY_SECONDS } from "#core";
import { isUnavailable } from "#db";
import type { KeySet } from "../signing-keys.ts";
import { countAttempt } from "../throttle.ts";
import type { Tokens } from "../tokens.ts";
import { isTrusted } from "./clients.ts";
import { ConsoleSignIns } from "./console-sign-ins.ts";
import { SignInFlow } from "./interactions.ts";
import {
  normaliseAuthorization,
  normaliseDeviceRequest,
  normaliseRegistration,
  normaliseTokenRequest,
} from "./normalise.ts";
import { createOidcServer, type OidcServerOptions } from "./oidc-server.ts";
import { type SessionHolder, sessionHolder } from "./session-holder.ts";

/** Answers one request on the raw response. */
export type Responder = (response: ServerResponse) => Promise<void>;

interface Built {
  keys: KeySet;
  oidcServer: Provider;
  serve: ReturnType<Provider["callback"]>;
}

/** The OAuth 2.1 server: oidc-provider, behind the rewriting that real hosts need. */
export class AuthorizationServer {
  readonly consoleSignIns: ConsoleSignIns;
  #built: Built;

  constructor(
    private readonly options: OidcServerOptions,
    private readonly tokens: Tokens,
    private readonly log: Logger,
  ) {
    this.consoleSignIns = new ConsoleSignIns(options.store, options.keyring);
    this.#built = this.#build(options.keyring.signing.current);
  }

  /** The keys are read for each request, so a cookie that another replica signed a moment ago is good here. */
  async #current(): Promise<Built> {
    const { signing } = this.options.keyring;
    // Ignore a failure: metadata can be served without Postgres, and requests that need it fail by themselves.
    await signing.refresh().catch(() => {});
    if (this.#built.keys !== signing.current) this.#built = this.#build(signing.current);
    return this.#built;
  }

  /** oidc-provider takes its keys once. All its state is in Postgres, so a new one carries on where the last left off. */
  #build(keys: KeySet): Built {
    const { options, tokens, log } = this;
    const oidcServer = createOidcServer(options, keys);
    const failed = (ctx: Pick<KoaContextWithOIDC, "state">, err: unknown): void => {
      log.error({ err }, "the authorization server failed");
      ctx.state.outage ||= isUnavailable(err);
    };
    oidcServer.on("server_error", failed);
    // During a database outage oidc-provider would answer 500, on which some hosts drop their tokens.
    oidcServer.use(async (ctx, next) => {
      await next().catch((err: unknown) => {
        if (!isUnavailable(err)) throw err;
        failed(ctx, err);
      });
      if (!ctx.state.outage) return;
      const message = "The database cannot be reached, or takes no writes. Try again.";
      const isPage = ctx.response.is("html");
      ctx.status = 503;
      ctx.set("retry-after", String(OUTAGE_RETRY_SECONDS));
      ctx.body = isPage
        ? options.views.error(message)
        : { error: "temporarily_unavailable", error_description: message };
    });
    // oidc-provider cannot revoke a JWT. Ours name their grant, which is what RFC 7009 §2.1 lets us end.
    oidcServer.use(async (ctx, next) => {
      await next();
      const { oidc, body } = ctx as KoaContextWithOIDC;
      if (oidc?.route !== "revocation" || (body as { error?: string }).error !== "unsupported_token_type") return;
      const claims = await tokens.claims(String(oidc.params?.token));
      // A service account has one grant for all its tokens, which only an admin ends.
      if (claims && claims.grant_id === claims.client_id) return;
      if (claims && claims.client_id === oidc.client?.clientId) await oidcServer.Grant.adapter.destroy(claims.grant_id);
      ctx.status = 200;
      ctx.body = "";
    });
    // A link that carries the code would let a stranger connect their device with one click of the victim's.
    oidcServer.use(async (ctx, next) => {
      await next();
      if (ctx.oidc?.route === "device_authorization") ctx.body = { ...ctx.body, verification_uri_complete: undefined };
    });
    return { keys, oidcServer, serve: oidcServer.callback() };
  }

  /** Serves the endpoints that need no rewriting: metadata, keys, revocation and the end of a sign-in. */
  plain(request: IncomingMessage, body?: string): Responder {
    return this.#responder(request, request.url, body);
  }

  async authorize(request: IncomingMessage): Promise<Responder> {
    const { store, audiences } = this.options;
    const { searchParams } = new URL(request.url ?? "", audiences.origin);
    const trusted = await isTrusted(store, searchParams.get("client_id") ?? "");
    return this.#responder(request, `/authorize?${normaliseAuthorization(searchParams, audiences, trusted)}`);
  }

  async authorizeDevice(request: IncomingMessage, form: string, address: string): Promise<Responder> {
    const { store, audiences } = this.options;
    await countAttempt(store.db.directory, `device ${address}`, MAX_DEVICE_CODES_PER_ADDRESS, "device codes");
    return this.#responder(
      request,
      "/device-authorization",
      normaliseDeviceRequest(new URLSearchParams(form), audiences).toString(),
    );
  }

  /** The page where a person types a device's code or, with a form, what they typed. */
  async verifyDevice(request: IncomingMessage, address: string, form?: Record<string, string>): Promise<Responder> {
    if (form)
      await countAttempt(
        this.options.store.db.directory,
        `user code ${address}`,
        MAX_DEVICE_CODES_PER_ADDRESS,
        "codes",
      );
    return this.#responder(request, "/device", new URLSearchParams(form).toString());
  }

  token(request: IncomingMessage, form: string): Responder {
    const params = normaliseTokenRequest(new URLSearchParams(form), this.options.audiences);
    return this.#responder(request, "/token", params.toString());
  }

  async register(request: IncomingMessage, metadata: unknown, address: string): Promise<Responder> {
    await countAttempt(
      this.options.store.db.directory,
      `register ${address}`,
      MAX_REGISTRATIONS_PER_ADDRESS,
      "registrations",
    );
    return this.#responder(request, "/register", JSON.stringify(normaliseRegistration(metadata)));
  }

  async signInFlow(request: IncomingMessage, response: ServerResponse): Promise<SignInFlow> {
    const { store, audiences } = this.options;
    const { oidcServer } = await this.#current();
    const parts = { oidcServer, store, audiences, consoleSignIns: this.consoleSignIns };
    return SignInFlow.resume(parts, this.#restate(request, request.url), response);
  }

  /** Whether an authorization code can still be exchanged. */
  async isCodeUnspent(code: string): Promise<boolean> {
    const found = await (await this.#current()).oidcServer.AuthorizationCode.find(code);
    return found?.isValid ?? false;
  }

  /** Who is signed in, in this browser. */
  async signedIn(request: IncomingMessage, response: ServerResponse): Promise<SessionHolder | undefined> {
    return sessionHolder(this.options.store, await this.#session(request, response));
  }

  /** Ends the browser's session, so that its next authorization asks for a password, and every token of its console. */
  async signOut(request: IncomingMessage, response: ServerResponse, browser: string): Promise<void> {
    await (await this.#session(request, response)).destroy();
    await this.consoleSignIns.end(browser);
  }

  async #session(request: IncomingMessage, response: ServerResponse): Promise<Session> {
    const { oidcServer } = await this.#current();
    return oidcServer.Session.get(oidcServer.createContext(this.#restate(request, request.url), response));
  }

  #responder(request: IncomingMessage, url: string | undefined, body?: string): Responder {
    return async (response) => {
      const { serve } = await this.#current();
      await serve(this.#restate(request, url, body), response);
    };
  }

  /** The request as oidc-provider should see it. It builds its URLs from the request, so that always names the public origin. */
  #restate(original: IncomingMessage, url: string | undefined, body = ""): IncomingMessage {
    const { host, protocol } = new URL(this.options.audiences.origin);
    // oidc-provider would trust X-Forwarded-For from anyone.
    const { "transfer-encoding": _chunked, "x-forwarded-for": _claimed, ...headers } = original.headers;
    const request = Object.assign(new IncomingMessage(original.socket), {
      method: original.method,
      url,
      complete: true,
    });
    request.headers = {
      ...headers,
      "content-length": String(Buffer.byteLength(body)),
      "x-forwarded-host": host,
      "x-forwarded-proto": protocol.slice(0, -1),
    };
    request.push(body);
    request.push(null);
    return request;
  }
}
