import type { FastifyReply } from "fastify";

/** Aborted if the caller hangs up before the whole answer is sent. Its reason is no fault, so it is not logged as one. */
export function callerGone({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    if (!raw.writableFinished) controller.abort(Object.assign(new Error("The caller has gone."), { statusCode: 499 }));
  };
  if (raw.closed) abort();
  else raw.once("close", abort);
  return controller.signal;
}
