import type { FastifyReply, FastifyRequest, RouteShorthandOptions } from "fastify";
import { MAX_IDEMPOTENCY_KEY_CHARS, MAX_KEPT_ANSWER_CHARS, Refusal, sha256 } from "#core";
import { KeptAnswer } from "#identity";
import { CallRecord } from "#ledger";
import { apiCallOf } from "../http/refused-calls.ts";
import type { Services } from "../services.ts";

interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string | undefined;
}

const KEPT_HEADERS = /^(content-type|etag|countersign-.+)$/;

/** The refusals that can come after something was sent. Every other means that nothing ran. */
const AFTER_SENDING = ["upstream_failed", "outcome_unknown"];

function settle(kept: KeptAnswer<Answer>, reply: FastifyReply, body: string | undefined): Promise<void> {
  const { statusCode: status } = reply;
  if (status >= 400 && !AFTER_SENDING.includes(JSON.parse(body as string).code)) {
    // A fault of the server's may have come after the commit.
    return status >= 500 ? kept.keep(null) : kept.release();
  }
  if (body && body.length > MAX_KEPT_ANSWER_CHARS) return kept.keep(null);
  const headers = Object.entries(reply.getHeaders()).filter(([name]) => KEPT_HEADERS.test(name));
  return kept.keep({ status, headers: Object.fromEntries(headers) as Answer["headers"], body });
}

/** With these, a change that is sent again under the same Idempotency-Key gets its first answer, and does not run again. */
export function idempotencyHooks(services: Services): RouteShorthandOptions {
  const claimed = new WeakMap<FastifyRequest, KeptAnswer<Answer>>();
  return {
    async preHandler(request, reply) {
      const { headers, method, url, body, principal } = request;
      const key = headers["idempotency-key"];
      if (!key) return;
      if (key.length > MAX_IDEMPOTENCY_KEY_CHARS) {
        throw new Refusal("invalid_input", `Idempotency-Key: must be at most ${MAX_IDEMPOTENCY_KEY_CHARS} characters.`);
      }
      const kept = new KeptAnswer<Answer>(services, principal, String(key));
      const content = sha256(body instanceof Uint8Array ? body : JSON.stringify([body]));
      const first = await kept.claim(`${method} ${url} ${content}`);
      if (!first) return void claimed.set(request, kept);
      const call = new CallRecord(principal, ...apiCallOf(request));
      call.isRepeat = true;
      if (first.status >= 400) call.outcome = JSON.parse(first.body as string).code;
      services.accessLog.keep(principal, call);
      return reply.code(first.status).headers(first.headers).header("idempotent-replayed", "true").send(first.body);
    },
    async onSend(request, reply, payload) {
      const kept = claimed.get(request);
      if (!kept) return payload;
      claimed.delete(request);
      await settle(kept, reply, payload?.toString()).catch((err: unknown) =>
        request.log.warn({ err }, "an answer could not be kept for its idempotency key"),
      );
      return payload;
    },
  };
}
