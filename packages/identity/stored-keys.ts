import { randomBytes } from "node:crypto";
import { calculateJwkThumbprint, exportJWK, generateKeyPair, type JWK } from "jose";
import { type Queries, sql } from "#db";
import { deriveKey, open, seal } from "./sealing.ts";

async function signingKey(): Promise<JWK> {
  const jwk = await exportJWK((await generateKeyPair("ES256", { extractable: true })).privateKey);
  return { ...jwk, alg: "ES256", use: "sig", kid: await calculateJwkThumbprint(jwk) };
}

const randomKey = async (): Promise<string> => randomBytes(32).toString("base64url");

/** Storage comes first, so that a wrong SECRET_KEY is found before it seals anything. */
const MAKERS = { storage: randomKey, receipts: signingKey, tokens: signingKey, cookies: randomKey };
export type Purpose = keyof typeof MAKERS;

export interface KeyRow {
  purpose: Purpose;
  generation: number;
  createdAt: Date;
  sealed: string;
}

/** In seconds from now. */
export interface Schedule {
  signsIn: number;
  retiresEarlierIn?: number;
}

export interface AddedKey {
  generation: number;
  kid: string | undefined;
  signsFrom: Date | null;
  retiresEarlierAt: Date | null;
}

const STORAGE_KEY = sql`select sealed from directory.keys where purpose = 'storage' order by generation limit 1`;

/** The rows of `directory.keys`, which are all that SECRET_KEY itself seals. */
export class StoredKeys {
  readonly #masters: [Uint8Array, ...Uint8Array[]];
  /** Unsealed keys are cached, so a replica keeps working after they are resealed under a SECRET_KEY that it lacks. */
  readonly #opened = new Map<string, unknown>();

  constructor(
    readonly directory: Queries,
    secretKey: string,
    previous?: string,
  ) {
    this.#masters = [deriveKey(secretKey, "keyring"), ...(previous ? [deriveKey(previous, "keyring")] : [])];
  }

  /** Makes the keys on the first start, and opens them all. Replicas that start together agree on one set. */
  async load(): Promise<KeyRow[]> {
    const rows = await this.directory.all<KeyRow>(
      sql`select purpose, generation, created_at, sealed from directory.keys`,
    );
    for (const row of rows) await this.open(row);
    const missing = (Object.keys(MAKERS) as Purpose[]).find((name) => !rows.some(({ purpose }) => purpose === name));
    if (!missing) return rows;
    await this.directory.run(sql`
      insert into directory.keys (purpose, generation, sealed)
      values (${missing}, 1, ${await seal(this.#masters[0], await MAKERS[missing]())}) on conflict do nothing`);
    return this.load();
  }

  async open<T>({ purpose, generation, createdAt, sealed }: KeyRow): Promise<T> {
    const name = `${purpose} ${generation} ${createdAt.getTime()}`;
    if (!this.#opened.has(name)) this.#opened.set(name, (await this.#unseal(sealed)).key);
    return this.#opened.get(name) as T;
  }

  /** A new key is sealed under the same secret as the others: some replicas may still lack a new SECRET_KEY. */
  async add(purpose: Purpose, schedule?: Schedule): Promise<AddedKey> {
    const storage = await this.directory.one<{ sealed: string }>(STORAGE_KEY);
    const key = await MAKERS[purpose]();
    const sealed = await seal((await this.#unseal(storage.sealed)).master, key);
    const added = await this.directory.maybeOne<Omit<AddedKey, "kid">>(sql`
      insert into directory.keys (purpose, generation, sealed, signs_from, retires_earlier_at)
      select ${purpose}, max(generation) + 1, ${sealed}, now() + make_interval(secs => ${schedule?.signsIn}),
        now() + make_interval(secs => ${schedule?.retiresEarlierIn})
      from directory.keys where purpose = ${purpose} having (${STORAGE_KEY}) = ${storage.sealed}
      on conflict do nothing returning generation, signs_from, retires_earlier_at`);
    // Another rotation took the number, or the keys were sealed anew meanwhile.
    if (!added) return this.add(purpose, schedule);
    return { ...added, kid: typeof key === "string" ? undefined : key.kid };
  }

  /** Seals every key under SECRET_KEY; `directory` must be a transaction of the owner. Gives how many were under the previous one. */
  async reseal(): Promise<number> {
    const tx = this.directory;
    await tx.run(sql`lock table directory.keys in exclusive mode`);
    let changed = 0;
    for (const row of await tx.all<KeyRow>(sql`select purpose, generation, sealed from directory.keys`)) {
      const { key, master } = await this.#unseal(row.sealed);
      if (master === this.#masters[0]) continue;
      changed += await tx.run(sql`
        update directory.keys set sealed = ${await seal(this.#masters[0], key)}
        where purpose = ${row.purpose} and generation = ${row.generation}`);
    }
    return changed;
  }

  async #unseal(sealed: string): Promise<{ key: unknown; master: Uint8Array }> {
    for (const master of this.#masters) {
      const key = await open(master, sealed).catch(() => undefined);
      if (key !== undefined) return { key, master };
    }
    throw new Error(
      "SECRET_KEY is not the key that this database's keys were sealed with. While you change it, set SECRET_KEY_PREVIOUS to that key.",
    );
  }
}
