import type { JSONWebKeySet } from "jose";
import { type Head, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { CHECKPOINT, type Checkpoint, openStatement } from "#proof";
import type { Signer } from "./signature.ts";

export interface SignedCheckpoint extends Head {
  /** A compact JWS over a `Checkpoint`. */
  checkpoint: string;
}

export async function signCheckpoint(tx: Tx, signer: Signer): Promise<SignedCheckpoint> {
  const { seq, hash, at } = await tx.one<Head & { at: Date }>(sql`
    select seq, hash, clock_timestamp() as at from tenant.ledger_heads`);
  const payload: Checkpoint = { tenant: tx.tenantId, seq, hash, at: at.toISOString() };
  return { checkpoint: await signer.sign(tx, CHECKPOINT.type, payload), seq, hash };
}

/** Verifies signed checkpoints. One that is invalid or another tenant's is refused, so it cannot count as passed. */
export async function openCheckpoints(tenantId: string, signed: string[], keys: JSONWebKeySet): Promise<Checkpoint[]> {
  const checkpoints: Checkpoint[] = [];
  for (const [index, jws] of signed.entries()) {
    const { payload, fault = "is of another tenant" } = await openStatement(CHECKPOINT, jws.trim(), keys);
    if (payload?.tenant !== tenantId) {
      throw new Refusal("invalid_input", `checkpoints.${index}: this checkpoint ${fault}.`);
    }
    checkpoints.push(payload);
  }
  return checkpoints;
}
