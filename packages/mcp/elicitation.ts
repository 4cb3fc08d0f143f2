import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  inputRequired,
  UrlElicitationRequiredError,
} from "@modelcontextprotocol/server";
import type { ApprovalRequired } from "#invoke";
import type { RequestContext } from "./call.ts";
import { LINK_STATE } from "./request-state.ts";
import type { HostSession } from "./session.ts";

const MESSAGE = "Nothing has run: this needs a reviewer's approval. Open the request, or pass its link to a reviewer.";

/**
 * Offers the review link to a host that declared URL elicitation, and gives undefined for any other. The host's answer
 * is never read: the host just calls again, and that call goes through the gate.
 */
export function offerReviewLink(
  refusal: ApprovalRequired,
  { mcpReq }: RequestContext,
  session?: HostSession,
): InputRequiredResult | undefined {
  const { approvalId, reviewUrl: url } = refusal.details;
  // Only the first call gets an offer. A host may declare URL elicitation and refuse it, and its model needs the text.
  if (!refusal.opened) return undefined;
  if (session) {
    if (!session.capabilities.elicitation?.url) return undefined;
    throw new UrlElicitationRequiredError(
      [{ mode: "url", elicitationId: approvalId, url, message: MESSAGE }],
      refusal.message,
    );
  }
  const declared = (mcpReq.envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
  if (!declared?.elicitation?.url || mcpReq.requestState() !== undefined || mcpReq.inputResponses) return undefined;
  return inputRequired({
    inputRequests: { review: inputRequired.elicitUrl({ url, message: MESSAGE }) },
    requestState: LINK_STATE,
  });
}
