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

export const CheckResult = z.object({
  checked: z.object({ seq: z.number(), hash: z.string() }).describe("The last entry that was checked."),
  since: z.string().describe("When this pass over the ledger began, at its first entry."),
  at: z.string().describe("When the last entry was checked."),
  failure: Verification.shape.failure,
  full: z
    .object({ entries: z.number(), at: z.string() })
    .optional()
    .describe("How many entries the last full check covered, and when it ended. Later ones were checked as they came."),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const LedgerChecks = z.object({
  entries: z.number().describe("How many entries the ledger has now."),
  result: CheckResult.nullable().describe("Null if the ledger has never been checked."),
  running: z
    .object({ since: z.string(), checked: z.number() })
    .nullable()
    .describe("The full check that is under way."),
  stamped: z
    .object({ seq: z.number(), at: z.string() })
    .optional()
    .describe("The last entry that an outside timestamp covers, and the authority's time."),
});
export type LedgerChecks = z.infer<typeof LedgerChecks>;

/** Whether an incremental check would get further. */
export const hasUnchecked = ({ entries, result }: LedgerChecks): boolean =>
  !result?.failure && (result?.checked.seq ?? 0) < entries;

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

const EntryNumber = z.coerce.number<number>().int().min(1);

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
  "GET /ledger/checks": {
    summary: "Show what verification last found, without checking anything",
    output: LedgerChecks,
    needs: "audit",
  },
  "GET /ledger/checks/incremental": {
    summary: "Check the entries that are newer than the last result",
    description: "It works for a few seconds. Ask again while the result has no failure and is short of `entries`.",
    output: LedgerChecks,
    needs: "audit",
  },
  "POST /ledger/checks/full": {
    summary: "Start a check of the whole ledger in the background, unless one is under way",
    output: LedgerChecks,
    command: "start_ledger_check",
    needs: "audit",
  },
  "GET /ledger/checkpoint": {
    summary: "Sign the ledger's head, to be kept elsewhere",
    output: z.object({
      checkpoint: z.string().describe("A compact JWS over `{tenant, seq, hash, root, at}`."),
      seq: z.number(),
      hash: z.string(),
      root: z.string().optional().describe("Of the Merkle tree. Absent while older entries are joining it."),
    }),
    needs: "audit",
  },
  "GET /ledger/consistency": {
    summary: "Prove that the ledger at one checkpoint begins with the ledger at an earlier one",
    query: z.object({
      from: EntryNumber.describe("The `seq` of the earlier checkpoint."),
      to: EntryNumber.optional().describe("The `seq` of the later one. By default, the head's."),
    }),
    output: z.object({
      from: z.number(),
      to: z.number(),
      path: z.array(z.string()).describe("The consistency proof of RFC 9162, in hex."),
      entry: z
        .object({ hash: z.string(), path: z.array(z.string()) })
        .optional()
        .describe("The inclusion proof of entry `from`, for a checkpoint that has no root."),
    }),
    needs: "audit",
    refusals: ["conflict", "in_progress"],
  },
  "GET /ledger/export": {
    summary: "Download the ledger as CSV",
    query: EntryFilter,
    output: { file: "text/csv; charset=utf-8" },
    needs: "audit",
  },
});
