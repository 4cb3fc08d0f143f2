import { createHmac } from "node:crypto";
import type { Database } from "#db";
import { ReceiptKeys } from "./receipt-keys.ts";
import { deriveKey, open, seal } from "./sealing.ts";
import { SigningKeys } from "./signing-keys.ts";
import { type KeyRow, StoredKeys } from "./stored-keys.ts";

/** The keys that all replicas share. Postgres holds them sealed under SECRET_KEY. */
export interface Keyring {
  readonly signing: SigningKeys;
  readonly receipts: ReceiptKeys;
  /** Encrypts a JSON value for storage. */
  seal(value: unknown): Promise<string>;
  open<T>(sealed: string): Promise<T>;
  /** A keyed hash: the same for the same text, and of no help in guessing the text. */
  fingerprint(text: string): string;
}

export async function openKeyring(db: Database, secretKey: string, previous?: string): Promise<Keyring> {
  const stored = new StoredKeys(db.directory, secretKey, previous);
  const storage = (await stored.load()).find(({ purpose }) => purpose === "storage") as KeyRow;
  const storageKey = Buffer.from(await stored.open<string>(storage), "base64url");
  const fingerprintKey = deriveKey(storageKey, "fingerprints");
  const signing = new SigningKeys(stored);
  await signing.refresh();
  return {
    signing,
    receipts: new ReceiptKeys(stored),
    seal: (value) => seal(storageKey, value),
    open: (sealed) => open(storageKey, sealed),
    fingerprint: (text) => createHmac("sha256", fingerprintKey).update(text).digest("hex"),
  };
}
