import type { FastifyInstance, FastifyRequest } from "fastify";
import { checkDepth, inexactNumbers, markInexact, oneLine, Refusal } from "#core";

/** What to do with a number that lost digits in parsing, given its path in the body. */
export type InexactNumbers = (path: string[]) => "refuse" | "mark" | "round";

declare module "fastify" {
  interface FastifyContextConfig {
    /** By default each is refused. One that is marked is refused by the command whose input it is. */
    inexactNumbers?: InexactNumbers;
  }
}

function withoutInexactNumbers(body: unknown, text: string, treat: InexactNumbers = () => "refuse"): unknown {
  const paths = inexactNumbers(text);
  const refused = paths.find((path) => treat(path) === "refuse");
  if (refused) {
    const field = oneLine(refused.join(".")).slice(0, 200);
    const problem = "has more digits than a JSON number keeps, or is above 2^53; send it as a string";
    throw new Refusal("invalid_input", `${field || "The body"} ${problem}.`, { field });
  }
  const marked = paths.filter((path) => treat(path) === "mark");
  return markInexact(body, marked);
}

/** Fastify's JSON parser, but an empty body is no body, nesting is limited, and no number is changed unnoticed. */
export function parseJsonBodies(app: FastifyInstance, types = ["application/json"]): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(types, { parseAs: "string" }, (request: FastifyRequest, text: string, done) => {
    let body: unknown;
    try {
      // Fastify's parser calls back at once.
      if (text !== "") parse(request, text, (error, value) => (body = error ?? value));
      if (body instanceof Error) throw body;
      checkDepth(body);
      body = withoutInexactNumbers(body, text, request.routeOptions.config.inexactNumbers);
    } catch (error) {
      return done(error as Error);
    }
    done(null, body);
  });
}
