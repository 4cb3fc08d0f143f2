import { z } from "zod";
import type { Statement } from "./signature.ts";

// Bundles are kept for years and docs/proof.md describes them, so fields may be added here and never changed.

export const BUNDLE_PATHS = {
  readme: "README.txt",
  pack: "pack.md",
  pdf: "pack.pdf",
  request: "request.json",
  definition: "definition.json",
  receipt: "receipt.jws",
  ledger: "ledger.jsonl",
  checkpoint: "checkpoint.jws",
  manifest: "manifest.jws",
} as const;

const numbered = (index: number): string => String(index + 1).padStart(2, "0");

/** A document's path, less its extension. The number keeps a slug like `aux` from being a Windows device name. */
export const documentStem = (index: number, slug: string): string => `documents/${numbered(index)}-${slug}`;

/** Only a filing with citations has this file, and the text of each document that it cites. */
export const CITATIONS_PATH = "citations.json";

export const textPath = (index: number, slug: string): string => `texts/${numbered(index)}-${slug}.txt`;

export const Quotation = z.object({
  id: z.string(),
  quote: z.string(),
  slug: z.string(),
  version: z.int(),
  textSha256: z.string(),
  textType: z.string(),
});
export type Quotation = z.infer<typeof Quotation>;

export const decisionPath = (index: number): string => `decisions/${numbered(index)}.json`;

export const PinnedDocument = z.object({ slug: z.string(), version: z.int(), sha256: z.string(), asOf: z.string() });

const Receipt = z.object({
  tenant: z.string(),
  organisation: z.string(),
  filing: z.string(),
  /** Absent for a pack. */
  kind: z.string().optional(),
  title: z.string().optional(),
  period: z.string(),
  revision: z.int(),
  amends: z.string().nullable(),
  digest: z.string(),
  documents: z.array(PinnedDocument),
  /** The digest of citations.json. */
  citations: z.string().optional(),
  request: z.object({ id: z.string(), digest: z.string() }),
  rule: z.looseObject({ quorum: z.int().min(1), expiresInSeconds: z.number(), requirePasskey: z.boolean().optional() }),
  decisions: z.array(z.object({ member: z.string(), seq: z.int(), record: z.string() })),
  entry: z.object({ seq: z.int(), hash: z.string() }),
  /** The numbers of the request's own entries, and of its signers' passkey entries. 0.1.0 listed none. */
  entries: z.array(z.int()).optional(),
  dualControl: z.boolean(),
  filedAt: z.iso.datetime(),
});
export type Receipt = z.infer<typeof Receipt>;
export const RECEIPT: Statement<Receipt> = { type: "countersign-receipt", payload: Receipt };

const Manifest = z.object({
  tenant: z.string(),
  /** It has one of these two ids. */
  filing: z.string().optional(),
  request: z.string().optional(),
  files: z.array(z.object({ path: z.string(), size: z.int(), sha256: z.string() })),
});
export type Manifest = z.infer<typeof Manifest>;
export const MANIFEST: Statement<Manifest> = { type: "countersign-manifest", payload: Manifest };
