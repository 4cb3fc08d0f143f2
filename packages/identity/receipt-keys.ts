import { CompactSign, importJWK, type JSONWebKeySet, type JWK } from "jose";
import type { Logger } from "pino";
import { canonicalJson } from "#core";
import { isUnavailable, type Queries, sql } from "#db";
import type { Signer, SignHook } from "#ledger";
import type { KeyRow, StoredKeys } from "./stored-keys.ts";

const NEWEST_FIRST = sql`
  select purpose, generation, created_at, sealed from directory.keys where purpose = 'receipts' order by generation desc`;

/**
 * The keys for receipts, checkpoints and manifests. They sign nothing else, so a token can never pass for one of
 * those. Every use reads the database, so a rotation holds on all replicas from its commit on.
 */
export class ReceiptKeys implements Signer {
  constructor(private readonly stored: StoredKeys) {}

  async sign(tx: Queries, type: string, payload: object): Promise<string> {
    const key = await this.stored.open<JWK>(await tx.one<KeyRow>(sql`${NEWEST_FIRST} limit 1`));
    return new CompactSign(Buffer.from(canonicalJson(payload)))
      .setProtectedHeader({ alg: "ES256", kid: key.kid, typ: type })
      .sign(await importJWK(key));
  }

  /** For a ledger's writes: an outcome that has happened must be recorded even if the newest key cannot be opened. */
  forWrites(log: Logger): SignHook {
    return (tx, type, payload) =>
      this.sign(tx, type, payload).catch((err: unknown) => {
        // An outage says nothing of the key, and the write can be tried again.
        if (isUnavailable(err)) throw err;
        log.error({ err, type }, "could not sign a receipt");
        return undefined;
      });
  }

  /** The public half of every generation, newest first. None is ever removed. */
  async published(): Promise<JSONWebKeySet> {
    const rows = await this.stored.directory.all<KeyRow>(NEWEST_FIRST);
    const keys = await Promise.all(rows.map((row) => this.stored.open<JWK>(row)));
    return { keys: keys.map(({ kty, crv, x, y, alg, use, kid }) => ({ kty, crv, x, y, alg, use, kid })) };
  }

  async rotate(): Promise<{ generation: number; kid: string | undefined }> {
    const { generation, kid } = await this.stored.add("receipts");
    return { generation, kid };
  }
}
