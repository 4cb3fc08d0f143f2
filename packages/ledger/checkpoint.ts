import type { JSONWebKeySet } from "jose";
import { z } from "zod";
import { type Head, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { openStatement, type Signer, type Statement } from "./signature.ts";

/** States that a tenant's ledger had this head at this time. A copy kept elsewhere exposes a rewritten chain. */
export interface Checkpoint extends Head {
  tenant: string;
  at: string;
}

export interface SignedCheckpoint extends Head {
  /** A compact JWS over a `Checkpoint`. */
  checkpoint: string;
}

export const CHECKPOINT: Statement<Checkpoint> = {
  type: "countersign-checkpoint",
  payload: z.object({ tenant: z.string(), seq: z.int().min(1), hash: z.string(), at: z.iso.datetime() }),
};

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

/** Why a ledger contradicts a checkpoint, if it does. `found` is the hash of its entry with the checkpoint's number. */
export function contradiction({ seq, hash, at }: Checkpoint, found: string | undefined): string | undefined {
  if (found === hash) return undefined;
  return found === undefined
    ? `The ledger has no entry ${seq}, which the checkpoint of ${at} vouches for.`
    : `The ledger was rewritten at or before entry ${seq}: the checkpoint of ${at} has another hash for it.`;
}
