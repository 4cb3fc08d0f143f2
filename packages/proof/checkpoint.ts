import { z } from "zod";
import type { Head } from "#core";
import type { Statement } from "./signature.ts";

/** States that a tenant's ledger had this head at this time. A copy kept elsewhere exposes a rewritten chain. */
export interface Checkpoint extends Head {
  tenant: string;
  at: string;
  /** Of the Merkle tree over the entries up to `seq`. Checkpoints of 0.1.0 have none. */
  root?: string;
}

export const CHECKPOINT: Statement<Checkpoint> = {
  type: "countersign-checkpoint",
  payload: z.object({
    tenant: z.string(),
    seq: z.int().min(1),
    hash: z.string(),
    at: z.iso.datetime(),
    root: z.string().optional(),
  }),
};

/** Why a ledger contradicts a checkpoint, if it does. `found` is the hash of its entry with the checkpoint's number. */
export function contradiction({ seq, hash, at }: Checkpoint, found: string | undefined): string | undefined {
  if (found === hash) return undefined;
  return found === undefined
    ? `The ledger has no entry ${seq}, which the checkpoint of ${at} vouches for.`
    : `The ledger was rewritten at or before entry ${seq}: the checkpoint of ${at} has another hash for it.`;
}
