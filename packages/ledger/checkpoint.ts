import type { JSONWebKeySet } from "jose";
import { type Head, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { CHECKPOINT, type Checkpoint, openStatement } from "#proof";
import type { Signer } from "./signature.ts";
import { readTree } from "./tree/store.ts";
import { DamagedTree } from "./tree/tree.ts";

export interface SignedCheckpoint extends Head {
  /** A compact JWS over a `Checkpoint`. */
  checkpoint: string;
  root?: string | undefined;
}

export async function signHead(tx: Tx, signer: Signer, { seq, hash }: Head, root?: string): Promise<SignedCheckpoint> {
  const { at } = await tx.one<{ at: Date }>(sql`select clock_timestamp() as at`);
  const head = { seq, hash, ...(root && { root }) };
  const payload: Checkpoint = { tenant: tx.tenantId, ...head, at: at.toISOString() };
  return { checkpoint: await signer.sign(tx, CHECKPOINT.type, payload), ...head };
}

/** A tree that is behind or lacks a node costs the checkpoint its root. A false node gives a false one, which a full check finds. */
export async function signCheckpoint(tx: Tx, signer: Signer): Promise<SignedCheckpoint> {
  const head = await tx.one<Head>(sql`select seq, hash from tenant.ledger_heads`);
  const root = await (await readTree(tx, head.seq))?.root().catch((error: unknown) => {
    if (error instanceof DamagedTree) return undefined;
    throw error;
  });
  return signHead(tx, signer, head, root);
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
