import { type InputRequiredResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { z } from "zod";
import { type HostChannel, UpstreamError } from "#catalog";
import { fence } from "#core";
import { LINK_STATE, relayedState } from "./request-state.ts";

const Links = z.object({ elicitations: z.array(z.object({ url: z.string(), message: z.string() })).min(1) });

/** The words and links of an upstream's demand for URL elicitation, if that is what the failure is. */
export function linksAsText(failure: unknown): string | undefined {
  const error = failure instanceof UpstreamError && "error" in failure.answer ? failure.answer.error : undefined;
  if (error?.code !== ProtocolErrorCode.UrlElicitationRequired) return undefined;
  const links = Links.safeParse(error.data).data?.elicitations ?? [];
  const said = [error.message, ...links.map(({ message, url }) => `${message} ${url}`)].join("\n");
  return `The server needs the user to open a link first. Call again afterwards.\n${fence("the server's words", said)}`;
}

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
