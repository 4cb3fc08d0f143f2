import { slot } from "../session/storage.ts";
import { ApiError } from "./error.ts";

/** Before each new try, while no answer comes. */
const PAUSES_MS = [300, 1_000, 2_500];
const STILL_RUNNING_MS = 1_000;
/** After this long, pressing the same button is a new change and not a second try. */
const SAME_CHANGE_MS = 10 * 60_000;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

const notKnown = (message: string): ApiError => new ApiError(0, "not_known", message);

const isLost = ({ status, code }: ApiError): boolean => status === 0 || (code === "unknown" && status >= 500);

/** These come before the server looks at the key, so they say nothing of an earlier try. */
const isTurnedAway = ({ status }: ApiError): boolean => status === 429 || status === 503;

function inPeoplesWords(error: ApiError): ApiError {
  switch (error.details.idempotencyKey) {
    case "unanswered":
      return notKnown("The server stopped before it answered. Look whether the change was made before you try again.");
    case "used":
      return new ApiError(
        error.status,
        error.code,
        "Your earlier try went through after all, so this one was not sent. Look at the result before you send it.",
      );
    default:
      return error;
  }
}

/**
 * Sends a change under an Idempotency-Key. If the answer is lost it asks again with that key, which gives the first
 * answer and repeats nothing. The key outlasts a reload for as long as the outcome is not known.
 */
export async function sendOnce(target: string, send: (key: string) => Promise<Response>): Promise<Response> {
  const unanswered = slot<{ key: string; at: number }>(`unanswered.${target}`);
  const earlier = unanswered.read();
  const reused = earlier && Date.now() - earlier.at < SAME_CHANGE_MS ? earlier.key : undefined;
  const key = reused ?? crypto.randomUUID();
  unanswered.write({ key, at: Date.now() });
  for (let losses = 0; ; ) {
    const answer = await send(key).catch((error: ApiError) => error);
    if (answer instanceof Response) {
      unanswered.clear();
      return answer;
    }
    if (answer.details.idempotencyKey === "running") await pause(STILL_RUNNING_MS);
    else if (isLost(answer) || ((reused || losses > 0) && isTurnedAway(answer))) {
      const ms = PAUSES_MS[losses++];
      if (!ms) throw notKnown("No answer came. Check your connection, then try again: it will not be done twice.");
      await pause(ms);
    } else {
      if (answer.status !== 401) unanswered.clear();
      throw inPeoplesWords(answer);
    }
  }
}
