import { z } from "zod";
import {
  APPROVAL_STATES,
  type ApprovalView,
  assertionOptions,
  DecisionInput,
  decide,
  listApprovals,
  PasskeyProof,
  ResolutionInput,
  resolve,
  viewApproval,
  withdraw,
} from "#approvals";
import { MAX_COMMENT_CHARS, type Principal, prose, Refusal } from "#core";
import { writeAs } from "#identity";
import { outputOf } from "#invoke";
import type { WriteTx } from "#ledger";
import type { Services } from "../services.ts";
import { type Api, ById, Json, markRepeat, Paging, pageSchema, readAs } from "./route.ts";

const Summary = z.object({
  id: z.string(),
  state: z.enum(APPROVAL_STATES),
  command: z.string(),
  title: z.string(),
  input: Json,
  digest: z.string(),
  requester: z.object({ id: z.string(), name: z.string(), email: z.string() }),
  client: z.object({ id: z.string(), name: z.string() }).describe("The host that asked. It chose its own name."),
  reason: z.string().nullable().describe("Why it was rejected, became void, or was lost."),
  createdAt: z.date(),
  expiresAt: z.date(),
});

const Decision = z.object({
  memberId: z.string(),
  name: z.string(),
  email: z.string(),
  decision: z.enum(["approve", "reject"]),
  meaning: z.string(),
  comment: z.string().nullable(),
  digest: z.string(),
  signIn: z.object({ at: z.string(), methods: z.array(z.string()), client: z.string() }),
  passkey: PasskeyProof.nullable(),
  decidedAt: z.date(),
});

const Finding = ResolutionInput.omit({ passkey: true })
  .extend({ memberId: z.string(), name: z.string(), email: z.string(), at: z.date() })
  .strip();

const View = Summary.extend({
  subject: Json.describe(
    "What the command would act on. For a filing: the period, the draft and its document versions.",
  ),
  request: z
    .object({
      tenant: z.string(),
      requester: z.string(),
      command: z.string(),
      definition: z.string(),
      input: Json,
      subject: Json,
      motion: z.object({ name: z.string(), version: z.number(), run: z.string(), step: z.string() }).optional(),
    })
    .describe("`digest` is SHA-256 over the RFC 8785 form of this."),
  definition: Json.describe("`request.definition` is the digest of this."),
  rule: Json.describe("As it was when the request opened."),
  terms: z
    .object({
      approvers: z.array(z.string()),
      quorum: z.number(),
      requirePasskey: z.boolean(),
      runOnApproval: z.boolean(),
    })
    .describe("What the request must meet: the stricter of that rule and today's."),
  decisions: z.array(Decision),
  resolution: Finding.nullable().describe("The finding that settled a call whose outcome was lost."),
  findings: z.array(Finding).describe("Each reviewer's latest finding."),
  resolving: z
    .object({
      approvers: z.array(z.string()),
      quorum: z.number(),
      requirePasskey: z.boolean(),
      ineligible: z.string().nullable(),
    })
    .nullable()
    .describe("While the outcome is unknown: who must resolve it, and why the caller may not."),
  lateAnswer: Finding.shape.outcome.nullable().describe("What the service answered after the resolution."),
  alreadyRan: z
    .object({ approvalId: z.string(), at: z.date() })
    .nullable()
    .describe("The last time that the same call ran."),
  requesterReason: z.string().nullable().describe("Why it should run again, in words that nobody has checked."),
  earlierAttempts: z.array(Summary),
  result: Json.nullable(),
  closedAt: z.date().nullable(),
  reviewUrl: z.string(),
  ineligible: z.string().nullable().describe("Why the caller may not decide it, or null if they may."),
});

export function approvalRoutes(api: Api, services: Services): void {
  const { ledger, accessLog, invoker, origin } = services;
  const { passkeyOrigin } = services.audiences;
  const view = (by: Principal, id: string): Promise<ApprovalView> =>
    ledger.read(by.tenantId, (tx) => viewApproval(tx, by, id, origin));
  const change = (
    by: Principal,
    action: string,
    id: string,
    work: (tx: WriteTx, member: Principal) => Promise<void>,
  ): Promise<ApprovalView> =>
    accessLog.around(by, action, id, () =>
      writeAs(ledger, by, async (tx, member) => {
        await work(tx, member);
        return viewApproval(tx, member, id, origin);
      }),
    );
  const one = { params: ById, response: { 200: View } };

  api.get(
    "/approvals",
    {
      schema: {
        summary: "List requests, newest first",
        querystring: Paging.extend({ state: z.enum(APPROVAL_STATES).optional() }),
        response: { 200: pageSchema(Summary) },
      },
    },
    (request) => readAs(services, request, "read", (tx, by) => listApprovals(tx, by, request.query)),
  );

  api.get("/approvals/:id", { schema: { summary: "Read a request", ...one } }, (request) =>
    readAs(services, request, "read", (tx, by) => viewApproval(tx, by, request.params.id, origin)),
  );

  api.post(
    "/approvals/:id/decisions",
    { schema: { summary: "Approve or reject, with a token for approvals:decide", body: DecisionInput, ...one } },
    ({ principal: by, params: { id }, body }) =>
      change(by, "decide", id, (tx, member) => decide(tx, member, id, body, passkeyOrigin)),
  );

  api.post(
    "/approvals/:id/resolution",
    {
      schema: {
        summary: "Say what became of a call whose outcome is unknown, with a token for approvals:decide",
        body: ResolutionInput,
        ...one,
      },
    },
    ({ principal: by, params: { id }, body }) =>
      change(by, "resolve", id, (tx, member) => resolve(tx, member, id, body, passkeyOrigin)),
  );

  api.post(
    "/approvals/:id/withdrawal",
    { schema: { summary: "Withdraw your own request", ...one } },
    ({ principal: by, params: { id } }) => change(by, "withdraw", id, (tx) => withdraw(tx, by, id)),
  );

  api.post(
    "/approvals/:id/resubmission",
    {
      schema: {
        summary: "Ask again for your own request that was rejected or is done. Gives the new request",
        body: z.object({ reason: prose(MAX_COMMENT_CHARS).trim().optional() }).optional(),
        ...one,
      },
    },
    ({ principal: by, params: { id }, body }) =>
      accessLog.around(by, "ask again", id, async () => {
        if (!by.client.trusted) throw new Refusal("policy_denied", "Ask again in the console or the CLI.");
        const openRequest = await invoker.prepareNewRequest(by, id, { inPerson: true, reason: body?.reason });
        return view(by, (await writeAs(ledger, by, openRequest)).id);
      }),
  );

  api.post(
    "/approvals/:id/run",
    {
      schema: {
        summary: "Run your own approved request. Gives the command's result",
        params: ById,
        response: { 200: Json },
      },
    },
    async ({ principal: by, params: { id } }, reply) => {
      const outcome = await invoker.runApproved(by, id);
      if (outcome.repeat) markRepeat(reply, outcome.repeat);
      return outputOf(outcome);
    },
  );

  api.get(
    "/approvals/:id/passkey-options",
    {
      schema: {
        summary: "WebAuthn request options whose challenge commits to this request and one decision or finding",
        params: ById,
        querystring: z.object({ decision: z.enum(["approve", "reject", "done", "failed"]) }),
        response: { 200: Json },
      },
    },
    (request) =>
      readAs(services, request, "decide", async (tx, by) => {
        const { id: approvalId, digest } = await viewApproval(tx, by, request.params.id, origin);
        return { ...(await assertionOptions(tx, by, passkeyOrigin, { approvalId, digest, ...request.query })) };
      }),
  );
}
