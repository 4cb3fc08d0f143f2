import { createHmac } from "node:crypto";
import type { Logger } from "pino";
import { KEY_POLL_MS, STORAGE_KEY_NOTICE_SECONDS } from "#core";
import { sql } from "#db";
import { deriveKey, generationOf, open, seal } from "./sealing.ts";
import type { AddedKey, KeyRow, StoredKeys } from "./stored-keys.ts";

export interface StorageKey {
  generation: number;
  /** From when it seals, until a newer one does. The first has done so from the start. */
  sealsFrom: Date | null;
  hasBegun: boolean;
  secret: Uint8Array;
  /** A keyed hash: the same for the same text, and of no help in guessing the text. */
  fingerprint(text: string): string;
}

/** Newest first. There is always one that has begun, because only keys before such a one are dropped. */
const KEYS = sql`
  select purpose, generation, created_at, sealed, signs_from, coalesce(signs_from <= now(), true) as has_begun
  from directory.keys where purpose = 'storage' order by generation desc`;

/** Shorter than a new key's notice, so no replica seals with a key before all others know it. */
const TRUSTED_MS = STORAGE_KEY_NOTICE_SECONDS * 500;

/** The generations of the key that seals what is stored. The newest that has begun seals, and all open. */
export class StorageKeys {
  #keys: StorageKey[] = [];
  #readAt = -Infinity;
  #reading: Promise<void> | undefined;

  constructor(private readonly stored: StoredKeys) {}

  /** Newest first. If polling has fallen behind they are read again, or one that was dropped could still seal. */
  async all(): Promise<StorageKey[]> {
    if (Math.abs(Date.now() - this.#readAt) > TRUSTED_MS) await this.refresh();
    return this.#keys;
  }

  async current(): Promise<StorageKey> {
    return (await this.all()).find(({ hasBegun }) => hasBegun) as StorageKey;
  }

  /** The key that sealed at a time, unless it has been dropped. */
  async at(time: Date): Promise<StorageKey | undefined> {
    return (await this.all()).find(({ sealsFrom }) => !sealsFrom || sealsFrom <= time);
  }

  async seal(value: unknown): Promise<string> {
    const { secret, generation } = await this.current();
    return seal(secret, value, generation);
  }

  async open<T>(sealed: string): Promise<T> {
    const wanted = generationOf(sealed);
    const isWanted = ({ generation }: StorageKey): boolean => generation === wanted;
    const key = this.#keys.find(isWanted) ?? (await this.all()).find(isWanted);
    if (!key) throw new Error(`A value is sealed under storage key ${wanted}, which this database does not have.`);
    return open(key.secret, sealed);
  }

  rotate(): Promise<AddedKey> {
    return this.stored.add("storage", { signsIn: STORAGE_KEY_NOTICE_SECONDS });
  }

  refresh(): Promise<void> {
    this.#reading ??= this.#read().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  /** Keeps up with rotations until the function that it gives is called. */
  follow(log: Logger): () => void {
    // A failure is reported by the requests that meet it.
    const poll = (): void => void this.refresh().catch((err) => log.debug({ err }, "could not read the storage keys"));
    const timer = setInterval(poll, KEY_POLL_MS).unref();
    return () => clearInterval(timer);
  }

  async #read(): Promise<void> {
    const askedAt = Date.now();
    const rows = await this.stored.directory.all<KeyRow & { signsFrom: Date | null; hasBegun: boolean }>(KEYS);
    this.#keys = await Promise.all(
      rows.map(async (row): Promise<StorageKey> => {
        const secret = Buffer.from(await this.stored.open<string>(row), "base64url");
        const hashKey = deriveKey(secret, "fingerprints");
        const fingerprint = (text: string): string => createHmac("sha256", hashKey).update(text).digest("hex");
        return { generation: row.generation, sealsFrom: row.signsFrom, hasBegun: row.hasBegun, secret, fingerprint };
      }),
    );
    this.#readAt = askedAt;
  }
}
