import { z } from "zod";
import { MAX_BATCH_DECISIONS, MAX_CHECKPOINTS_SINCE, MAX_COMMENT_CHARS, prose } from "#core";
import { CALL_REFUSALS, CommandOutput } from "./commands.ts";
import { ANY_COMMAND, ById, JsonObject, KnownPerson, operations, Paging, Person, page } from "./operation.ts";
import { Assertion, PasskeyProof, RequestOptions } from "./passkeys.ts";
import { Rule } from "./rules.ts";

export const APPROVAL_STATES = [
  "pending",
  "approved",
  "running",
  "done",
  "failed",
  "unknown",
  "rejected",
  "withdrawn",
  "expired",
  "void",
] as const;

export type ApprovalState = (typeof APPROVAL_STATES)[number];

/** The states of a request that ended without its effect. */
export const UNFULFILLED_STATES: readonly ApprovalState[] = ["failed", "rejected", "withdrawn", "expired", "void"];

/** The states of a request that still waits for someone. */
export const UNSETTLED_STATES: readonly ApprovalState[] = ["pending", "approved", "running", "unknown"];

export const DecisionInput = z.strictObject({
  decision: z.enum(["approve", "reject"]),
  digest: prose(200).describe("The digest of the request, as it was shown."),
  comment: prose(MAX_COMMENT_CHARS).nullish().describe("The requester sees it."),
  passkey: Assertion.nullish().describe("The answer to this request's passkey-options."),
});

export const BatchDecision = DecisionInput.extend({ id: ById.shape.id });
export type BatchDecision = z.infer<typeof BatchDecision>;

export const DecisionOutcome = z.object({
  id: z.string().nullable().describe("Null if the item named no request."),
  ok: z.boolean().describe("Whether the decision is recorded."),
  state: z.enum(APPROVAL_STATES).optional().describe("The request's, if it was decided or is no longer open."),
  code: z.string().optional().describe("The refusal that this decision alone would have got."),
  detail: z.string().optional(),
});
export type DecisionOutcome = z.infer<typeof DecisionOutcome>;

export const ResolutionInput = z.strictObject({
  outcome: z.enum(["done", "failed"]).describe("Whether the call had its effect, as the service itself shows."),
  comment: prose(MAX_COMMENT_CHARS).trim().min(1, "must say how you found out"),
  passkey: Assertion.nullish().describe("The answer to this request's passkey-options for that outcome."),
});

/** The step of a motion's run that makes a call. */
export const MotionPlace = z.object({ name: z.string(), version: z.number(), run: z.string(), step: z.string() });
export type MotionPlace = z.infer<typeof MotionPlace>;

/** Exactly what is approved. A request's digest is taken over this. */
export const ApprovalRequest = z.object({
  tenant: z.string(),
  requester: z.string(),
  command: z.string(),
  definition: z.string(),
  input: JsonObject,
  subject: JsonObject,
  motion: MotionPlace.optional(),
});
export type ApprovalRequest = z.infer<typeof ApprovalRequest>;

export const ApprovalSummary = z.object({
  id: z.string(),
  state: z.enum(APPROVAL_STATES),
  command: z.string(),
  title: z.string(),
  summary: z.string().describe("One escaped line of its key arguments. It is in no digest: decide on `input`."),
  input: JsonObject,
  digest: z.string(),
  requester: Person,
  client: z.object({ id: z.string(), name: z.string() }).describe("The host that asked. It chose its own name."),
  reason: z.string().nullable().describe("Why it was rejected, became void, or was lost."),
  requesterReason: z.string().nullable().describe("Unverified: why the caller, or their model, says it is wanted."),
  createdAt: z.date(),
  expiresAt: z.date(),
});
export type ApprovalSummary = z.infer<typeof ApprovalSummary>;

export const InboxItem = ApprovalSummary.extend({
  task: z
    .enum(["decide", "run", "resolve", "follow_up"])
    .nullable()
    .describe("What the caller has to do. Null if the request waits for someone else."),
});
export type InboxItem = z.infer<typeof InboxItem>;

export const InboxQuery = Paging.extend({
  waitingFor: z
    .enum(["me", "others"])
    .default("me")
    .describe("With `others`: the requests that wait for someone else."),
});
export type InboxQuery = z.infer<typeof InboxQuery>;

export const ApprovalQuery = Paging.extend({
  state: z.enum(APPROVAL_STATES).optional(),
  command: prose(200).optional(),
  name: prose(200).optional().describe("The `name` in the request's input, such as a motion's."),
});
export type ApprovalQuery = z.infer<typeof ApprovalQuery>;

/** What one person said, with their name and address as they were then. */
export const Decision = z.object({
  memberId: z.string(),
  name: z.string(),
  email: z.string(),
  decision: DecisionInput.shape.decision,
  meaning: z.string(),
  comment: z.string().nullable(),
  digest: z.string(),
  signIn: z.object({ at: z.string(), methods: z.array(z.string()), client: z.string() }),
  passkey: PasskeyProof.nullable(),
  decidedAt: z.date(),
});
export type Decision = z.infer<typeof Decision>;

/** One reviewer's finding on whether a call with a lost outcome took effect. */
export const OutcomeFinding = z.object({
  outcome: ResolutionInput.shape.outcome,
  comment: z.string(),
  memberId: z.string(),
  name: z.string(),
  email: z.string(),
  at: z.date(),
});
export type OutcomeFinding = z.infer<typeof OutcomeFinding>;

const Quorum = z.object({ approvers: z.array(z.string()), quorum: z.number(), requirePasskey: z.boolean() });

/** All that a reviewer needs to decide, and to recompute the digest. */
export const ApprovalView = ApprovalSummary.extend({
  subject: JsonObject.describe(
    "What the command would act on. For a filing: the period, the draft and its document versions.",
  ),
  request: ApprovalRequest.describe("`digest` is SHA-256 over the RFC 8785 form of this."),
  definition: JsonObject.describe("`request.definition` is the digest of this."),
  ruleName: z.string().describe("The command's name, or `dual_control`."),
  rule: Rule.describe("As it was when the request opened."),
  terms: Quorum.extend({ runOnApproval: z.boolean() }).describe(
    "What the request must meet: the stricter of that rule and today's.",
  ),
  decisions: z.array(Decision),
  resolution: OutcomeFinding.nullable().describe("The finding that settled a call whose outcome was lost."),
  findings: z.array(OutcomeFinding).describe("Each reviewer's latest finding."),
  resolving: Quorum.extend({ ineligible: z.string().nullable() })
    .nullable()
    .describe("While the outcome is unknown: who must resolve it, and why the caller may not."),
  lateAnswer: OutcomeFinding.shape.outcome.nullable().describe("What the service answered after the resolution."),
  alreadyRan: z
    .object({ approvalId: z.string(), at: z.date() })
    .nullable()
    .describe("The last time that the same call ran."),
  earlierAttempts: z.array(ApprovalSummary).describe("Those of the same input or subject, then the requester's own."),
  followedBy: ApprovalSummary.nullable().describe("The latest request that has taken an ended one's place."),
  inInbox: z.boolean().describe("Whether it ended without its effect, and is still in the caller's inbox."),
  people: z.array(KnownPerson).describe("The members whose ids are in the request."),
  result: JsonObject.nullable(),
  receipt: z
    .string()
    .nullable()
    .describe(
      "A compact JWS for its latest outcome, with the digest of `result`. That of a call to a service is given to the requester, auditors and admins.",
    ),
  closedAt: z.date().nullable(),
  reviewUrl: z.string(),
  ineligible: z.string().nullable().describe("Why the caller may not decide it, or null if they may."),
});
export type ApprovalView = z.infer<typeof ApprovalView>;

const EntryNumber = z.coerce.number().int().min(1);

export const SmallProof = z.object({
  proof: z
    .literal("inclusion")
    .optional()
    .describe(
      "Only the bundle's own ledger entries, with proofs that they are in the ledger. A request's bundle is always so.",
    ),
  since: z
    .union([EntryNumber, z.array(EntryNumber).max(MAX_CHECKPOINTS_SINCE)])
    .optional()
    .describe("The `seq` of a checkpoint that you kept, to be held against the bundle's. It can be repeated."),
});

const ONE = { params: ById, output: ApprovalView };

export const APPROVAL_OPERATIONS = operations({
  "GET /inbox": {
    summary: "List what you have to do next, newest first",
    description: "A page can be short, or empty, and still have a nextCursor.",
    query: InboxQuery,
    output: page(InboxItem),
  },
  "GET /approvals": {
    summary: "List requests, newest first",
    query: ApprovalQuery,
    output: page(ApprovalSummary),
  },
  "GET /approvals/:id": { ...ONE, summary: "Read a request" },
  "GET /approvals/:id/bundle": {
    summary: "Download a request that ran with its proof, as a zip that verifies offline",
    description:
      "It holds the whole request, the decisions, the digest of the result, and the request's own ledger entries. It is refused if the request holds a secret, or a field that policy hides from you.",
    params: ById,
    query: SmallProof,
    output: { file: "application/zip" },
    needs: "audit",
    refusals: ["conflict", "in_progress", "policy_denied"],
  },
  "POST /approvals/:id/decisions": {
    ...ONE,
    summary: "Approve or reject, with a token for approvals:decide",
    body: DecisionInput,
    command: "decide_request",
    refusals: ["not_eligible", "passkey_required", "digest_mismatch", "approval_not_open"],
  },
  "POST /approvals/decisions": {
    summary: "Decide several requests, with a token for approvals:decide. Gives one outcome for each, in order",
    description: "Each decision stands alone: one that is refused, or malformed, changes nothing for the others.",
    body: z.strictObject({
      decisions: z
        .array(z.union([BatchDecision, z.unknown().describe("Its outcome is invalid_input.")]))
        .max(MAX_BATCH_DECISIONS),
    }),
    output: z.object({ items: z.array(DecisionOutcome) }),
    command: "decide_requests",
    refusals: ["not_eligible"],
  },
  "POST /approvals/:id/resolution": {
    ...ONE,
    summary: "Say what became of a call whose outcome is unknown, with a token for approvals:decide",
    body: ResolutionInput,
    command: "resolve_request",
    refusals: ["not_eligible", "passkey_required", "approval_not_open"],
  },
  "POST /approvals/:id/withdrawal": {
    ...ONE,
    summary: "Withdraw your own request",
    command: "withdraw_request",
    refusals: ["approval_not_open"],
  },
  "POST /approvals/:id/dismissal": {
    ...ONE,
    summary: "Take your own request that ended without its effect off your inbox",
    command: "dismiss_request",
    refusals: ["conflict"],
  },
  "POST /approvals/:id/resubmission": {
    ...ONE,
    summary: "Ask again for your own request that has ended. Gives the new request",
    body: z.object({ reason: prose(MAX_COMMENT_CHARS).trim().optional() }).optional(),
    command: "resubmit_request",
    refusals: CALL_REFUSALS,
  },
  "POST /approvals/:id/run": {
    summary: "Run your own approved request. Gives the command's result",
    params: ById,
    output: CommandOutput,
    command: ANY_COMMAND,
    refusals: CALL_REFUSALS,
  },
  "GET /approvals/:id/passkey-options": {
    summary: "WebAuthn request options whose challenge commits to this request and one decision or finding",
    params: ById,
    query: z.object({ decision: z.enum(["approve", "reject", "done", "failed"]) }),
    output: RequestOptions,
    refusals: ["passkey_required", "policy_denied"],
  },
});
