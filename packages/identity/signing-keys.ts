import { EventEmitter } from "node:events";
import { createLocalJWKSet, type JWK, type JWTVerifyGetKey } from "jose";
import type { Logger } from "pino";
import { ACCESS_TOKEN_SECONDS, BROWSER_SESSION_SECONDS, KEY_OVERLAP_SECONDS, KEY_POLL_MS } from "#core";
import { sql } from "#db";
import type { AddedKey, KeyRow, StoredKeys } from "./stored-keys.ts";

/** In each list the key that signs comes first. The rest are still accepted, or are published and will sign later. */
export interface KeySet {
  readonly tokens: JWK[];
  readonly cookies: string[];
}

interface LiveKey extends KeyRow {
  signs: boolean;
  /** This key replaced the earlier ones at once, with no overlap. */
  revokes: boolean | null;
}

const LIVE_KEYS = sql`
  select purpose, generation, created_at, sealed, coalesce(signs_from <= now(), true) as signs,
    retires_earlier_at <= signs_from as revokes
  from directory.keys own
  where purpose in ('tokens', 'cookies') and not exists (
    select from directory.keys
    where purpose = own.purpose and generation > own.generation and retires_earlier_at <= now())
  order by purpose, signs desc, generation desc`;

const LONGEST_USE_SECONDS = { tokens: ACCESS_TOKEN_SECONDS, cookies: BROWSER_SESSION_SECONDS };

/**
 * The keys for access tokens and cookies that are current by Postgres's clock. Emits `changed` when the set changes,
 * and `revoked` when valid tokens stop being accepted.
 */
export class SigningKeys extends EventEmitter<{ changed: []; revoked: [] }> {
  /** A new object whenever it changes. */
  current: KeySet = { tokens: [], cookies: [] };
  #verifying = createLocalJWKSet({ keys: [] });
  #seen = "";
  #revokedBefore = 0;
  #reading: Promise<void> = Promise.resolve();
  #waiting: Promise<void> | undefined;

  constructor(private readonly stored: StoredKeys) {
    super();
  }

  /** Reads the keys again. Concurrent callers share a read, but never one that began before they asked. */
  refresh(): Promise<void> {
    const read = (): Promise<void> => {
      this.#waiting = undefined;
      this.#reading = this.#read();
      return this.#reading;
    };
    this.#waiting ??= this.#reading.then(read, read);
    return this.#waiting;
  }

  /** Keeps up with rotations until the function that it gives is called. */
  follow(log: Logger): () => void {
    let failing = false;
    const poll = async (): Promise<void> => {
      try {
        await this.refresh();
        failing = false;
      } catch (err) {
        if (!failing) log.warn({ err }, "could not read the signing keys; going on with those that are known");
        failing = true;
      }
    };
    const timer = setInterval(poll, KEY_POLL_MS).unref();
    return () => clearInterval(timer);
  }

  /** For `jwtVerify`. Another replica may already sign with a key that this one has not read. */
  readonly publicKey: JWTVerifyGetKey = async (header, token) => {
    if (!this.current.tokens.some(({ kid }) => kid === header.kid)) await this.refresh();
    return this.#verifying(header, token);
  };

  /** Publishes a key that signs after so many seconds. Earlier ones last until all that they signed has expired. */
  rotate(purpose: keyof KeySet, signsIn: number): Promise<AddedKey> {
    const retiresEarlierIn = signsIn + LONGEST_USE_SECONDS[purpose] + KEY_OVERLAP_SECONDS;
    return this.stored.add(purpose, { signsIn, retiresEarlierIn });
  }

  /** After a leak: a new key signs from now on, and no earlier one is accepted. */
  replace(purpose: keyof KeySet): Promise<AddedKey> {
    return this.stored.add(purpose, { signsIn: 0, retiresEarlierIn: 0 });
  }

  async #read(): Promise<void> {
    const rows = await this.stored.directory.all<LiveKey>(LIVE_KEYS);
    const seen = rows.map(({ purpose, generation }) => `${purpose} ${generation}`).join();
    if (seen === this.#seen) return;
    const keysFor = <T>(wanted: keyof KeySet): Promise<T[]> =>
      Promise.all(rows.filter(({ purpose }) => purpose === wanted).map((row) => this.stored.open<T>(row)));
    this.current = { tokens: await keysFor<JWK>("tokens"), cookies: await keysFor<string>("cookies") };
    this.#verifying = createLocalJWKSet({ keys: this.current.tokens.map(({ d: _private, ...key }) => key) });
    this.#seen = seen;
    this.emit("changed");
    const revoking = rows.find(({ purpose, revokes }) => purpose === "tokens" && revokes)?.generation ?? 0;
    if (revoking <= this.#revokedBefore) return;
    this.#revokedBefore = revoking;
    this.emit("revoked");
  }
}
