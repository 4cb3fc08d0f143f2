import { type InputRequiredResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import { type HostChannel, UpstreamError } from "#catalog";
import { LINK_STATE, relayedState } from "./request-state.ts";

const Links = z.object({ elicitations: z.array(z.object({ url: z.string(), message: z.string() })).min(1) });

/** Turns a thrown `input_required` of an upstream into a result, and rethrows anything else. */
export function inputRequiredOf(failure: unknown, { retry }: HostChannel): InputRequiredResult {
  if (!(failure instanceof UpstreamError)) throw failure;
  const { answer } = failure;
  if ("inputRequired" in answer) {
    const { requestState: state, ...rest } = answer.inputRequired;
    const requestState = typeof state === "string" ? relayedState(state) : undefined;
    return { ...rest, resultType: "input_required", requestState };
  }
  if (!retry || answer.error.code !== ProtocolErrorCode.UrlElicitationRequired) throw failure;
  // A 2025 server asks for URL elicitation with an error. A 2026 host expects an `input_required` result.
  const { data } = Links.safeParse(answer.error.data);
  if (!data) throw new ProtocolError(ProtocolErrorCode.InternalError, answer.error.message);
  const requests = data.elicitations.map((link, index) => [
    `link${index}`,
    { method: "elicitation/create", params: { mode: "url", ...link } },
  ]);
  return { resultType: "input_required", inputRequests: Object.fromEntries(requests), requestState: LINK_STATE };
}
