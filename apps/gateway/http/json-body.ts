import type { FastifyInstance, FastifyRequest } from "fastify";
import { checkDepth } from "#core";

/** Fastify's JSON parser, but an empty body is no body, and nesting is limited. */
export function parseJsonBodies(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "string" }, async (request: FastifyRequest, text: string) => {
    if (text === "") return undefined;
    const body = await new Promise((resolve, reject) =>
      parse(request, text, (error, value) => (error ? reject(error) : resolve(value))),
    );
    checkDepth(body);
    return body;
  });
}
