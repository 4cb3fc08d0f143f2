import { setTimeout as delay } from "node:timers/promises";
import type { OAuthTokens } from "@modelcontextprotocol/client";
import { digestOf, OUTBOUND_TIMEOUT_MS } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { NotSent } from "#invoke";
import type { ProviderContext } from "../context.ts";
import type { Provider } from "../record.ts";
import { usableScope } from "./challenge.ts";
import { ClientForgotten, GrantEnded, type OAuthClient } from "./oauth.ts";
import { sdk } from "./oauth-sdk.ts";
import type { Earlier, Terms } from "./terms.ts";

export const SHARED = "shared";

const REFRESH_SECONDS = (2 * OUTBOUND_TIMEOUT_MS) / 1000;
const POLL_MS = 50;

export interface StoredTokens {
  access: string;
  refresh?: string | undefined;
  /** Tokens from release 0.1.0 have none. */
  terms?: Terms | undefined;
  /** The scope that the service said it gave. */
  granted?: string | undefined;
}

/** A digest of what tokens are valid for: the URL and the client. A new client secret keeps the members' grants. */
export function issuedFor({ url, credential, secret }: Provider): string {
  return digestOf({ url, credential, secret: credential?.type === "oauth" ? null : secret });
}

async function ownToken(client: OAuthClient): Promise<StoredTokens | undefined> {
  try {
    return { access: (await client.ownToken()).access_token };
  } catch (error) {
    if (error instanceof GrantEnded) return undefined;
    throw error;
  }
}

/** One holder's tokens for one provider. They are kept in Postgres, so that only one replica refreshes them. */
export class TokenStore {
  readonly #row: Sql;
  #unsaved: StoredTokens | undefined;

  constructor(
    private readonly context: ProviderContext,
    private readonly provider: Provider,
    private readonly holder: string,
  ) {
    this.#row = sql`provider_id = ${provider.id} and holder = ${holder} and issued_for = ${issuedFor(provider)}`;
  }

  async exists(): Promise<boolean> {
    return Boolean((await this.#read())?.sealed);
  }

  /** Gives tokens that have not expired and are not the `refused` ones. Undefined if the member has no grant. */
  async current(client: OAuthClient, refused?: string): Promise<StoredTokens | undefined> {
    // A provider that has not been saved yet has no row to store a token under, so it is kept in memory.
    if (!this.provider.revision && this.holder === SHARED) {
      if (!this.#unsaved || this.#unsaved.access === refused) this.#unsaved = await ownToken(client);
      return this.#unsaved;
    }
    for (const until = Date.now() + (REFRESH_SECONDS + 1) * 1000; Date.now() < until; await delay(POLL_MS)) {
      const { sealed = null, fresh = false } = (await this.#read()) ?? {};
      const held = sealed ? await this.context.keyring.open<StoredTokens>(sealed) : undefined;
      if (held && fresh && held.access !== refused) return held;
      if (!held && this.holder !== SHARED) return undefined;
      if (await this.#claim(sealed)) return this.#renew(client, held);
    }
    throw new NotSent("The service's token could not be renewed in time. Try again.");
  }

  /** What the member's next authorization must cover. */
  async earlier(): Promise<Earlier> {
    const { sealed, demandedScope } = (await this.#read()) ?? {};
    const held = sealed ? await this.context.keyring.open<StoredTokens>(sealed) : undefined;
    return { scope: held?.terms?.scope, demanded: demandedScope ?? undefined };
  }

  /**
   * Notes that the service demands more scope than these tokens have. Says whether connecting again may help, which it
   * does not once the member has done so for this very scope.
   */
  async demand({ terms }: StoredTokens, scope: string | undefined): Promise<boolean> {
    const { computeScopeUnion, isStrictScopeSuperset } = await sdk();
    if (terms?.isStepUp && !isStrictScopeSuperset(scope, terms.scope)) return false;
    const before = (await this.#read())?.demandedScope ?? undefined;
    const all = usableScope(computeScopeUnion(before, scope)) ?? scope ?? "";
    if (all !== before)
      await this.#write((tx) =>
        tx.run(sql`update tenant.provider_tokens set demanded_scope = ${all} where ${this.#row}`),
      );
    return true;
  }

  /** Ends the grant, and has the next member who connects register a new client. */
  async noteForgottenClient(): Promise<void> {
    await this.#write((tx) =>
      tx.run(sql`
        insert into tenant.provider_tokens (provider_id, holder, issued_for, client_forgotten)
        values (${this.provider.id}, ${this.holder}, ${issuedFor(this.provider)}, true)
        on conflict (tenant_id, provider_id, holder, issued_for)
          do update set sealed = null, refreshing_until = null, client_forgotten = true`),
    );
  }

  async save(tx: Tx, { sealed, seconds }: { sealed: string; seconds: number | undefined }): Promise<void> {
    await tx.run(sql`
      insert into tenant.provider_tokens (provider_id, holder, issued_for, sealed, expires_at)
      values (${this.provider.id}, ${this.holder}, ${issuedFor(this.provider)}, ${sealed}, now() + make_interval(secs => ${seconds}))
      on conflict (tenant_id, provider_id, holder, issued_for)
        do update set sealed = excluded.sealed, expires_at = excluded.expires_at, refreshing_until = null,
          demanded_scope = null, client_forgotten = false`);
  }

  /** Tokens count as expired a little early, so that none expires in transit. */
  async seal(
    tokens: OAuthTokens,
    terms?: Terms,
  ): Promise<{ held: StoredTokens; sealed: string; seconds: number | undefined }> {
    const held = {
      access: tokens.access_token,
      refresh: tokens.refresh_token,
      terms,
      granted: usableScope(tokens.scope),
    };
    const lifetime = tokens.expires_in && Math.min(tokens.expires_in, 2 ** 31);
    const seconds = lifetime ? lifetime - Math.min(30, lifetime / 10) : undefined;
    return { held, sealed: await this.context.keyring.seal(held), seconds };
  }

  async remove(tx: Tx): Promise<boolean> {
    return (await tx.run(sql`delete from tenant.provider_tokens where ${this.#row}`)) > 0;
  }

  #read(): Promise<{ sealed: string | null; fresh: boolean; demandedScope: string | null } | undefined> {
    return this.context.ledger.read(this.provider.tenantId, (tx) =>
      tx.maybeOne(
        sql`
        select sealed, coalesce(expires_at > now(), true) as fresh, demanded_scope
        from tenant.provider_tokens where ${this.#row}`,
      ),
    );
  }

  #write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.context.db.withTenant(this.provider.tenantId, "write", work);
  }

  /** Claims the refresh with a lease, not a lock, because no transaction stays open across a network call. */
  #claim(sealed: string | null): Promise<boolean> {
    return this.#write(async (tx) => {
      if (this.holder === SHARED) {
        await tx.run(sql`
          insert into tenant.provider_tokens (provider_id, holder, issued_for)
          values (${this.provider.id}, ${SHARED}, ${issuedFor(this.provider)}) on conflict do nothing`);
      }
      const claimed = await tx.run(sql`
        update tenant.provider_tokens set refreshing_until = now() + make_interval(secs => ${REFRESH_SECONDS})
        where ${this.#row} and sealed is not distinct from ${sealed} and coalesce(refreshing_until < now(), true)`);
      return claimed > 0;
    });
  }

  async #renew(client: OAuthClient, old: StoredTokens | undefined): Promise<StoredTokens | undefined> {
    // If the member disconnects or reconnects during the refresh, this no longer matches, and their change wins.
    const leased = sql`${this.#row} and refreshing_until is not null`;
    try {
      if (this.holder !== SHARED && !old?.refresh) throw new GrantEnded();
      const terms = old?.terms ?? client.usualTerms;
      const tokens = await (this.holder === SHARED
        ? client.ownToken()
        : client.refresh(old?.refresh as string, terms, old?.granted));
      const { held, sealed, seconds } = await this.seal(tokens, terms);
      await this.#write((tx) =>
        tx.run(sql`
          update tenant.provider_tokens
          set sealed = ${sealed}, expires_at = now() + make_interval(secs => ${seconds}), refreshing_until = null where ${leased}`),
      );
      return held;
    } catch (error) {
      if (error instanceof ClientForgotten) {
        await this.noteForgottenClient();
        return undefined;
      }
      const ended = error instanceof GrantEnded;
      await this.#write((tx) =>
        tx.run(
          ended
            ? sql`delete from tenant.provider_tokens where ${leased}`
            : sql`update tenant.provider_tokens set refreshing_until = null where ${leased}`,
        ),
      );
      if (ended) return undefined;
      throw error;
    }
  }
}

/** Some of the members who have connected their accounts, admins first, and the same ones each time. */
export async function connectedMembers(tx: Tx, provider: Provider, limit: number): Promise<string[]> {
  const rows = await tx.all<{ holder: string }>(sql`
    select holder from tenant.provider_tokens join tenant.members on members.id::text = holder
    where provider_id = ${provider.id} and issued_for = ${issuedFor(provider)} and sealed is not null and removed_at is null
    order by 'admin' = any(roles) desc, holder limit ${limit}`);
  return rows.map(({ holder }) => holder);
}

const forgottenAt = (provider: Provider): Sql =>
  sql`provider_id = ${provider.id} and issued_for = ${issuedFor(provider)} and client_forgotten`;

export async function isClientForgotten(tx: Tx, provider: Provider): Promise<boolean> {
  return Boolean(
    await tx.maybeOne(sql`select holder from tenant.provider_tokens where ${forgottenAt(provider)} limit 1`),
  );
}

export async function clearForgottenClient(tx: Tx, provider: Provider): Promise<void> {
  await tx.run(sql`delete from tenant.provider_tokens where ${forgottenAt(provider)}`);
}

export async function sweepTokens(tx: Tx): Promise<void> {
  await tx.run(sql`
    delete from tenant.provider_tokens where holder in (select id::text from tenant.members where removed_at is not null)`);
}
