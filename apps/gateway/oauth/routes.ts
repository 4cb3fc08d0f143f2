import type { FastifyInstance, FastifyReply } from "fastify";
import { DECIDE_SCOPE, MAX_FORM_BODY_BYTES, Refusal } from "#core";
import { API_SCOPE, type AuthorizationServer, MCP_SCOPE } from "#identity";
import { typedOrigin } from "../http/host.ts";
import { toProblem } from "../http/problem.ts";
import { takeResponse } from "../http/raw.ts";
import type { Services } from "../services.ts";

const METADATA = "/.well-known/oauth-protected-resource";

const allowAnyOrigin = (reply: FastifyReply): FastifyReply => reply.header("access-control-allow-origin", "*");

/** The endpoints that programs call. Those that a browser visits are among the pages. */
export async function oauthRoutes(
  app: FastifyInstance,
  { services, authorization }: { services: Services; authorization: AuthorizationServer },
): Promise<void> {
  const { origin, audiences } = services;
  app.addContentTypeParser("application/x-www-form-urlencoded", { parseAs: "string" }, (_request, text, done) =>
    done(null, text),
  );
  app.addHook("onRequest", async (_request, reply) => void allowAnyOrigin(reply));
  app.setErrorHandler((error, request, reply) => {
    const { status, detail } = toProblem(error, request, reply);
    const invalid = request.routeOptions.url === "/register" ? "invalid_client_metadata" : "invalid_request";
    return { error: status === 429 || status >= 500 ? "temporarily_unavailable" : invalid, error_description: detail };
  });

  const documents = ["/.well-known/oauth-authorization-server", "/.well-known/openid-configuration", "/jwks"];
  for (const url of documents) app.get(url, (request, reply) => authorization.plain(request.raw)(takeResponse(reply)));

  const limit = { bodyLimit: MAX_FORM_BODY_BYTES };
  const formOf = (body: unknown): string => (typeof body === "string" ? body : "");
  app.post("/token", limit, ({ raw, body }, reply) => authorization.token(raw, formOf(body))(takeResponse(reply)));
  app.post("/device-authorization", limit, async ({ raw, body, ip }, reply) =>
    (await authorization.authorizeDevice(raw, formOf(body), ip))(takeResponse(reply)),
  );
  app.post("/revoke", limit, ({ raw, body }, reply) => authorization.plain(raw, formOf(body))(takeResponse(reply)));
  app.post("/register", limit, async ({ raw, body, ip }, reply) =>
    (await authorization.register(raw, body, ip))(takeResponse(reply)),
  );

  // RFC 9728. It does not say whether a tenant exists.
  for (const url of [METADATA, `${METADATA}/*`]) {
    app.get(url, async (request) => {
      const suffix = new URL(request.url, origin).pathname.slice(METADATA.length);
      const path = suffix.length > 1 ? suffix : "/mcp";
      const audience = audiences.parse(origin + path);
      if (!audience) throw new Refusal("not_found", "There is no such resource.");
      return {
        resource: typedOrigin(request, origin) + path,
        resource_name: "Countersign",
        authorization_servers: [origin],
        bearer_methods_supported: ["header"],
        scopes_supported: audience.kind === "mcp" ? [MCP_SCOPE] : [API_SCOPE, DECIDE_SCOPE],
      };
    });
  }

  for (const url of [...documents, "/token", "/revoke", "/register", METADATA, `${METADATA}/*`]) {
    app.options(url, (_request, reply) =>
      reply
        .code(204)
        .header("access-control-allow-headers", "*, authorization")
        .header("access-control-max-age", "3600")
        .send(),
    );
  }
}
