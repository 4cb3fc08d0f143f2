/** A 2026 host returns `requestState` unread. Ours have this prefix; an upstream's is escaped only if it has it too. */
const OURS = "cs.";
const ESCAPED = `${OURS}upstream.`;

/** The host was offered a link. Its answer means nothing but "call again". */
export const LINK_STATE = `${OURS}link`;
/** The prefix of a parked call's sealed ticket. */
export const PARKED_STATE = `${OURS}parked.`;

export const relayedState = (state: string): string => (state.startsWith(OURS) ? ESCAPED + state : state);

/** The `requestState` and answers in a host's request, if they are meant for the upstream and not for us. */
export function upstreamRetry(
  requestState: string | undefined,
  inputResponses: Record<string, unknown> | undefined,
): { requestState?: string; inputResponses?: Record<string, unknown> } {
  if (requestState?.startsWith(ESCAPED)) return { requestState: requestState.slice(ESCAPED.length), inputResponses };
  return requestState?.startsWith(OURS) ? {} : { requestState, inputResponses };
}
