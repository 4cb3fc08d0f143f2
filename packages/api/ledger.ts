import { z } from "zod";
import { MAX_CHECKPOINTS, MAX_LABEL_CHARS, prose } from "#core";
import { JsonObject, KnownPerson, operations, Paging, page } from "./operation.ts";

/** One change. It holds ids and digests, never content or secrets. */
export const LedgerEntry = z.object({
  tenant: z.string(),
  seq: z.number(),
  at: z.string(),
  type: z.string(),
  actor: z.object({ member: z.string().optional(), client: z.string().optional(), system: z.string().optional() }),
  subject: z.string().describe("The URI of what changed."),
  data: JsonObject,
  prev: z.string(),
  hash: z.string().describe("SHA-256 over the RFC 8785 form of the other fields."),
});
export type LedgerEntry = z.infer<typeof LedgerEntry>;

export const Verification = z.object({
  ok: z.boolean(),
  entries: z.number(),
  head: z.object({ seq: z.number(), hash: z.string() }),
  failure: z.object({ seq: z.number(), reason: z.string() }).optional().describe("The first entry that does not hold."),
});
export type Verification = z.infer<typeof Verification>;

export const EntryFilter = z.object({
  q: prose(MAX_LABEL_CHARS)
    .optional()
    .describe("Words, each a part of the type, the subject, or the name or address of who acted or was changed."),
  type: prose(100).optional().describe("A type such as `approval.decided`, or a family such as `approval`."),
  member: z.guid().optional().describe("The id of the member who acted."),
  subject: prose(2_000).optional().describe("The URI of what changed."),
  from: z.iso.date().optional().describe("The first day, in UTC."),
  to: z.iso.date().optional().describe("The last day, in UTC."),
  order: z.enum(["asc", "desc"]).default("asc"),
});
export type EntryFilter = z.infer<typeof EntryFilter>;

export const LEDGER_OPERATIONS = operations({
  "GET /ledger": {
    summary: "List the ledger",
    query: Paging.extend(EntryFilter.shape),
    output: page(LedgerEntry),
    needs: "audit",
  },
  "GET /ledger/people": {
    summary: "List everyone whom the ledger can name, those who left included",
    output: page(KnownPerson),
    needs: "audit",
  },
  "GET /ledger/verification": {
    summary: "Recompute the chain and the records that it vouches for",
    output: Verification,
    needs: "audit",
  },
  "POST /ledger/verification": {
    summary: "Verify the ledger against checkpoints that were kept elsewhere",
    body: z.strictObject({ checkpoints: z.array(z.string().max(2_000)).max(MAX_CHECKPOINTS) }),
    output: Verification,
    needs: "audit",
  },
  "GET /ledger/checkpoint": {
    summary: "Sign the ledger's head, to be kept elsewhere",
    output: z.object({
      checkpoint: z.string().describe("A compact JWS over `{tenant, seq, hash, at}`."),
      seq: z.number(),
      hash: z.string(),
    }),
    needs: "audit",
  },
  "GET /ledger/export": {
    summary: "Download the ledger as CSV",
    query: EntryFilter,
    output: { file: "text/csv; charset=utf-8" },
    needs: "audit",
  },
});
