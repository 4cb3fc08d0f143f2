import { CompactSign, importJWK, type JSONWebKeySet, type JWK } from "jose";
import { canonicalJson } from "#core";
import { type Queries, sql } from "#db";
import type { Signer } from "#ledger";

export const RECEIPT_KEY_PURPOSE = "receipts";

/** How the keyring makes a key for storage, and opens a stored one. */
interface Sealing {
  make(): Promise<string>;
  open(sealed: string): Promise<JWK>;
}

/**
 * The keys for receipts, checkpoints and manifests. They sign nothing else, so a token can never pass for one of
 * those. Every use reads the database, so a rotation holds on all replicas from its commit on.
 */
export class ReceiptKeys implements Signer {
  constructor(
    private readonly directory: Queries,
    private readonly sealing: Sealing,
  ) {}

  async sign(tx: Queries, type: string, payload: object): Promise<string> {
    const { sealed } = await tx.one<{ sealed: string }>(sql`
      select sealed from directory.keys where purpose = ${RECEIPT_KEY_PURPOSE} order by generation desc limit 1`);
    const key = await this.sealing.open(sealed);
    return new CompactSign(Buffer.from(canonicalJson(payload)))
      .setProtectedHeader({ alg: "ES256", kid: key.kid, typ: type })
      .sign(await importJWK(key));
  }

  /** The public half of every generation, newest first. None is ever removed. */
  async published(): Promise<JSONWebKeySet> {
    const rows = await this.directory.all<{ sealed: string }>(sql`
      select sealed from directory.keys where purpose = ${RECEIPT_KEY_PURPOSE} order by generation desc`);
    const keys = await Promise.all(rows.map(({ sealed }) => this.sealing.open(sealed)));
    return { keys: keys.map(({ kty, crv, x, y, alg, use, kid }) => ({ kty, crv, x, y, alg, use, kid })) };
  }

  async rotate(): Promise<{ generation: number; kid: string | undefined }> {
    const sealed = await this.sealing.make();
    const added = await this.directory.maybeOne<{ generation: number }>(sql`
      insert into directory.keys (purpose, generation, sealed)
      select ${RECEIPT_KEY_PURPOSE}, max(generation) + 1, ${sealed} from directory.keys
      where purpose = ${RECEIPT_KEY_PURPOSE}
      on conflict do nothing returning generation`);
    // Another rotation took the number.
    if (!added) return this.rotate();
    return { generation: added.generation, kid: (await this.sealing.open(sealed)).kid };
  }
}
