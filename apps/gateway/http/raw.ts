import type { ServerResponse } from "node:http";
import type { FastifyReply } from "fastify";

/** Takes over the raw response. `hijack` alone would drop the headers that hooks and plugins have set. */
export function takeResponse(reply: FastifyReply): ServerResponse {
  for (const [name, value] of Object.entries(reply.getHeaders())) {
    if (value !== undefined) reply.raw.setHeader(name, value);
  }
  return reply.hijack().raw;
}
