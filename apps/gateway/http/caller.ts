import type { FastifyReply } from "fastify";
import { CallerGone } from "#core";

/** Aborted if the caller hangs up before the whole answer is sent. */
export function callerGone({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    if (!raw.writableFinished) controller.abort(new CallerGone());
  };
  if (raw.closed) abort();
  else raw.once("close", abort);
  return controller.signal;
}
