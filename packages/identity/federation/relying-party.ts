import type { CustomFetch } from "openid-client";
import type { Logger } from "pino";
import type { IdentityProviderSettings } from "#api";
import { Refusal, SIGN_IN_PAGE_SECONDS, sha256 } from "#core";
import { sql } from "#db";
import type { Outbound } from "#outbound";
import type { Keyring } from "../keyring.ts";
import type { IdentityStore } from "../store.ts";
import type { FederatedPerson, RolesHook } from "./admission.ts";
import { readPerson } from "./claims.ts";
import { type Challenge, Connection, type Demand, type FederatedTokens, newChallenge } from "./connection.ts";
import { requireIdentityProvider, type SavedIdentityProvider } from "./identity-providers.ts";
import { federationTransport } from "./transport.ts";

export const FEDERATION_CALLBACK_PATH = "/identity-provider/callback";

export interface RedirectRequest {
  tenantId: string;
  /** Who alone may finish this redirect: a sign-in, proved by its cookie, or an admin, proved by their token. */
  owner: string;
  /** The path to which the callback passes the identity provider's answer on. */
  returnTo: string;
  demand: Demand;
  loginHint?: string;
}

export interface PendingRedirect extends RedirectRequest, Challenge {
  providerId: string;
  /** In seconds. */
  askedAt: number;
}

const stateIn = (query: string): string => new URLSearchParams(query).get("state") ?? "";

const expired = (): Refusal =>
  new Refusal("invalid_input", "This sign-in has expired, was used, or was started elsewhere. Start again.");

/** Redirects browsers to tenants' identity providers and handles their return, on any replica. */
export class RelyingParty {
  readonly callbackUrl: string;
  readonly #transport: CustomFetch;

  constructor(
    origin: string,
    readonly store: IdentityStore,
    readonly keyring: Keyring,
    outbound: Outbound,
    readonly log: Logger,
    readonly onRoles: RolesHook,
  ) {
    this.callbackUrl = origin + FEDERATION_CALLBACK_PATH;
    this.#transport = federationTransport(outbound);
  }

  discover(settings: IdentityProviderSettings, secret = ""): Promise<Connection> {
    return Connection.open(this.#transport, settings, secret);
  }

  async connect({ settings, sealedSecret }: SavedIdentityProvider): Promise<Connection> {
    return this.discover(settings, await this.keyring.open<string>(sealedSecret));
  }

  async sealRefreshToken({ refresh_token }: FederatedTokens): Promise<string | null> {
    return refresh_token ? this.keyring.seal(refresh_token) : null;
  }

  /** Stores the state of a redirect, and gives the identity provider's URL. */
  async startRedirect(idp: SavedIdentityProvider, request: RedirectRequest): Promise<string> {
    const redirect: PendingRedirect = { ...request, ...newChallenge(), providerId: idp.id, askedAt: Date.now() / 1000 };
    const connection = await this.connect(idp);
    const url = await connection.authorizationUrl(this.callbackUrl, redirect, redirect.demand, redirect.loginHint);
    await this.keep("ProviderTrip", redirect.state, redirect);
    return url;
  }

  /** The callback has no cookie or token to check, so it only redirects the answer to a path that has one. */
  async onwardPath(query: string): Promise<string> {
    return `${(await this.recall<PendingRedirect>("ProviderTrip", stateIn(query))).returnTo}?${query}`;
  }

  /** Finds the stored redirect that an answer belongs to, and deletes it so that it is used once. */
  async takeRedirect(owner: string, query: string): Promise<PendingRedirect> {
    const redirect = await this.recall<PendingRedirect>("ProviderTrip", stateIn(query));
    if (redirect.owner !== owner) throw expired();
    await this.forget("ProviderTrip", redirect.state);
    return redirect;
  }

  async arrive(
    redirect: PendingRedirect,
    query: string,
  ): Promise<FederatedPerson & { settings: IdentityProviderSettings }> {
    const idp = await this.store.ledger.read(redirect.tenantId, (tx) =>
      requireIdentityProvider(tx, redirect.providerId),
    );
    const connection = await this.connect(idp);
    const tokens = await connection.redeem(new URL(`${this.callbackUrl}?${query}`), redirect);
    const person = await readPerson(connection, tokens);
    const { settings } = idp;
    const { subject, groups } = person;
    const proof = { issuer: settings.issuer, subject, groups, sealedRefreshToken: await this.sealRefreshToken(tokens) };
    return { providerId: idp.id, settings, person, proof };
  }

  /** Holds a value for as long as a sign-in page lasts. */
  async keep(kind: string, id: string, value: object): Promise<void> {
    await this.store.db.directory.run(sql`
      insert into directory.oauth_artefacts (kind, id_hash, sealed, expires_at)
      values (${kind}, ${sha256(id)}, ${await this.keyring.seal(value)}, now() + make_interval(secs => ${SIGN_IN_PAGE_SECONDS}))
      on conflict (kind, id_hash) do update set sealed = excluded.sealed, expires_at = excluded.expires_at`);
  }

  async recall<T>(kind: string, id: string): Promise<T> {
    const row = await this.store.db.directory.maybeOne<{ sealed: string }>(sql`
      select sealed from directory.oauth_artefacts where kind = ${kind} and id_hash = ${sha256(id)} and expires_at > now()`);
    if (!row) throw expired();
    return this.keyring.open<T>(row.sealed);
  }

  /** Deletes a held value. If two requests race to use it, one is refused. */
  async forget(kind: string, id: string): Promise<void> {
    const spent = await this.store.db.directory.run(sql`
      delete from directory.oauth_artefacts where kind = ${kind} and id_hash = ${sha256(id)}`);
    if (spent === 0) throw expired();
  }
}
