import type { Database } from "#db";
import { ReceiptKeys } from "./receipt-keys.ts";
import { SigningKeys } from "./signing-keys.ts";
import { StorageKeys } from "./storage-keys.ts";
import { StoredKeys } from "./stored-keys.ts";

/** The keys that all replicas share. Postgres holds them sealed under SECRET_KEY. */
export interface Keyring {
  readonly signing: SigningKeys;
  readonly receipts: ReceiptKeys;
  readonly storage: StorageKeys;
  /** Encrypts a JSON value for storage. Keep it in a column whose name begins with `sealed`, where a rotation finds it. */
  seal(value: unknown): Promise<string>;
  open<T>(sealed: string): Promise<T>;
  /** The id under which a secret is stored: that of a stored one that is the same, or else a keyed hash of both texts. */
  idOf(secret: string, scope: string, stored: { id: string; sealed: string }[]): Promise<string>;
}

export async function openKeyring(db: Database, secretKey: string, previous?: string): Promise<Keyring> {
  const stored = new StoredKeys(db.directory, secretKey, previous);
  await stored.load();
  const [signing, storage] = [new SigningKeys(stored), new StorageKeys(stored)];
  await signing.refresh();
  await storage.refresh();
  return {
    signing,
    receipts: new ReceiptKeys(stored),
    storage,
    seal: (value) => storage.seal(value),
    open: (sealed) => storage.open(sealed),
    async idOf(secret, scope, known) {
      for (const { id, sealed } of known) if ((await storage.open(sealed)) === secret) return id;
      return (await storage.current()).fingerprint(`${scope} ${secret}`);
    },
  };
}

/** Only the keys for receipts, as they are stored: it makes none. */
export const receiptKeysOf = (db: Database, secretKey: string, previous?: string): ReceiptKeys =>
  new ReceiptKeys(new StoredKeys(db.directory, secretKey, previous));
