import { ServerResponse } from "node:http";
import type { FastifyReply } from "fastify";
import type { Responder } from "#identity";

class Recording extends ServerResponse {
  body: string | undefined;

  override end(body?: unknown): this {
    this.body = body === undefined ? undefined : String(body);
    return this;
  }
}

/** Sends the authorization server's answer as a page's own. It is made in full even if the browser has stopped waiting. */
export async function relay(reply: FastifyReply, respond: Responder): Promise<FastifyReply> {
  const recording = new Recording(reply.request.raw);
  await respond(recording);
  return reply.code(recording.statusCode).headers(recording.getHeaders()).send(recording.body);
}
