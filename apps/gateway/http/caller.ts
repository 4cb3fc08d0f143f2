import type { FastifyReply, FastifyRequest } from "fastify";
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

/** The caller's address, as far as TRUSTED_PROXIES vouch for it. A dual-stack socket gives IPv4 in IPv6's form. */
export const addressOf = ({ ip }: FastifyRequest): string | undefined => ip?.replace(/^::ffff:(?=\d+\.)/, "");
