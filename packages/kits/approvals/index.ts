import { z } from "zod";
import { approvalUri, findApproval, listApprovals, maySee, reviewUrl } from "#approvals";
import type { ResourceFamily, Source } from "#catalog";
import { MAX_COMMENT_CHARS, MAX_WAIT_SECONDS, type Principal, prose } from "#core";
import { readCommand, writeCommand } from "#invoke";
import type { KitContext } from "../context.ts";
import { NEXT, Status, statusOf } from "./status.ts";
import { awaitDecision } from "./wait.ts";

/** How a host follows a request. Nothing here can decide one. */
export function requests(context: KitContext): Source {
  const { ledger } = context;

  async function mayWatch(by: Principal, id: string): Promise<boolean> {
    const approval = await ledger.read(by.tenantId, (tx) => findApproval(tx, id));
    return approval !== undefined && maySee(by, approval);
  }

  const family: ResourceFamily = {
    uriTemplate: approvalUri("{id}"),
    name: "approval-request",
    title: "Approval request",
    description: "A request to run a consequential tool, and the decisions on it. Subscribe to hear of them.",
    listChangedBy: ["approval.opened"],
    async list(by, page) {
      const { items, nextCursor } = await ledger.read(by.tenantId, (tx) => listApprovals(tx, by, page));
      const links = items.map(({ id, title }) => ({
        uri: approvalUri(id),
        name: `request-${id}`,
        title: `Request: ${title}`,
        mimeType: "application/json",
      }));
      return { items: links, nextCursor };
    },
    async read(by, id) {
      if (!(await mayWatch(by, id))) return undefined;
      const status = await statusOf(context, by, id);
      return {
        mimeType: "application/json",
        text: JSON.stringify(status, null, 2),
        provenance: { id, digest: status.digest },
      };
    },
    mayWatch,
  };

  const getApproval = readCommand({
    name: "get_approval",
    title: "Check an approval request",
    description:
      "Gives the state of an approval request, the decisions on it and what to do next. " +
      "Use it after a call was answered with approval_required. It can wait for the decision, and cannot make it.",
    input: z.strictObject({
      approval_id: z.string().max(100).describe("The id from the approval_required answer."),
      wait_seconds: z
        .number()
        .min(0)
        .optional()
        .describe(`Wait this long for a pending request to be decided. At most ${MAX_WAIT_SECONDS} count.`),
    }),
    output: Status,
    storedText: ["summary", "input", "decisions", "reason", "result"],
    run: (by, { approval_id, wait_seconds = 0 }) =>
      awaitDecision(context, by, approval_id, Math.min(wait_seconds, MAX_WAIT_SECONDS)),
  });

  const requestAgain = writeCommand({
    name: "request_again",
    title: "Ask to run a call again",
    description:
      "Opens a new request for a call of yours that has already run. Use it only when the user wants the effect a " +
      "second time. It runs nothing: once a reviewer has approved, make the original call again.",
    input: z.strictObject({
      approval_id: z.string().max(100).describe("The request under which the call ran."),
      reason: prose(MAX_COMMENT_CHARS).trim().optional().describe("Why it should run again. The reviewer reads it."),
    }),
    output: Status.pick({ state: true, next: true, review_url: true }).extend({ approval_id: z.string() }),
    prepare: (by, { approval_id, reason }) => context.commands().invoker.prepareNewRequest(by, approval_id, { reason }),
    async run(tx, by, _input, openRequest) {
      const { id, state } = await openRequest(tx, by);
      return { approval_id: id, state, next: NEXT[state], review_url: reviewUrl(context.origin, by.tenantSlug, id) };
    },
  });

  return { commands: [getApproval, requestAgain], resources: [family], prompts: [] };
}
