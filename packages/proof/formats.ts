// Bundles are kept for years and docs/proof.md describes them, so fields may be added here and never changed.
import { z } from "zod";
import type { Statement } from "./signature.ts";

/** What a small bundle has in place of the whole ledger. */
export const SMALL_PATHS = { entries: "entries.jsonl", proofs: "proofs.json" } as const;

/** A checkpoint that covers the receipt's entry, and an authority's RFC 3161 reply for the SHA-256 of that file. */
export const TIMESTAMP_PATHS = { checkpoint: "timestamp/checkpoint.jws", response: "timestamp/response.tsr" } as const;

export const resolutionPath = (index: number): string => `resolutions/${String(index + 1).padStart(2, "0")}.json`;

const Hash = z.string().regex(/^[0-9a-f]{64}$/);
const Path = z.array(Hash).max(64);
const Seq = z.int().min(1);

/** That the tree of `to` entries begins with that of `from`. */
export const ConsistencyProof = z.object({
  from: Seq,
  to: Seq,
  path: Path,
  /** That entry `from` is in the later tree, for a checkpoint of 0.1.0, which has no root. */
  entry: z.object({ hash: Hash, path: Path }).optional(),
});
export type ConsistencyProof = z.infer<typeof ConsistencyProof>;

/** All lead to the root in `checkpoint.jws`. There is an inclusion proof for each line of `entries.jsonl`. */
export const Proofs = z.object({
  inclusion: z.array(z.object({ seq: Seq, path: Path })),
  consistency: z.array(ConsistencyProof),
});
export type Proofs = z.infer<typeof Proofs>;

/** Who decided, in which ledger entry, and the digest of the file that holds what they said. */
const Signed = z.object({ member: z.string(), seq: Seq, record: z.string() });

export const REQUEST_RECEIPT_TYPE = "countersign-request-receipt";

export const RequestReceipt = z.object({
  tenant: z.string(),
  organisation: z.string(),
  request: z.object({ id: z.string(), digest: z.string() }),
  command: z.string(),
  /** The request's one line for its reviewers, which code wrote. */
  title: z.string(),
  requester: z.object({ id: z.string(), name: z.string(), email: z.string().nullable() }),
  /** The rule that the request opened under, and who could decide then. */
  rule: z.looseObject({ quorum: z.int().min(1), expiresInSeconds: z.number(), requirePasskey: z.boolean().optional() }),
  eligible: z.array(z.string()),
  decisions: z.array(Signed),
  /** The findings that settled an outcome which had been lost. */
  resolutions: z.array(Signed),
  outcome: z.enum(["done", "failed", "unknown"]),
  /** The digest of the result as it is stored, without secrets. Null if no answer is known. */
  result: z.string().nullable(),
  /** The ledger entry that records this outcome. */
  entry: z.object({ seq: Seq, hash: z.string() }),
  /** The numbers of all the request's own entries up to that one, and of its signers' passkey entries. */
  entries: z.array(Seq),
  dualControl: z.boolean(),
  at: z.iso.datetime(),
});
export type RequestReceipt = z.infer<typeof RequestReceipt>;
export const REQUEST_RECEIPT: Statement<RequestReceipt> = { type: REQUEST_RECEIPT_TYPE, payload: RequestReceipt };
