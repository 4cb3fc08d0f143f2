import { onTestFinished } from "vitest";
import { startHttpService } from "./http-service.ts";

const WELL_KNOWN = "/.well-known/oauth-authorization-server";

/** An authorization server whose code is the scope that it grants. Assign to `metadata` or `refuses` to make it odd. */
export async function startIssuer(metadata = {}) {
  let count = 0;
  const service = await startHttpService({
    [WELL_KNOWN]: () => ({ body: issuer.metadata }),
    "/register": ({ text }) => {
      const client = { client_id: `client-${++count}`, client_secret: `secret-${count}`, ...issuer.client };
      return { status: 201, body: { ...JSON.parse(text), ...client } };
    },
    "/token": ({ text, headers }) => {
      const form = Object.fromEntries(new URLSearchParams(text));
      const error = issuer.refuses(form, headers);
      if (error) return { status: 400, body: { error } };
      const scope = form.code ?? form.refresh_token ?? "";
      const access_token = `token-${btoa(scope)}`;
      return { body: { access_token, token_type: "Bearer", expires_in: 3600, refresh_token: scope, scope } };
    },
  });
  onTestFinished(service.stop);
  const issuer = {
    ...service,
    client: {},
    refuses: (_form, _headers) => undefined,
    metadata: {
      issuer: service.url,
      authorization_endpoint: `${service.url}/authorize`,
      token_endpoint: `${service.url}/token`,
      registration_endpoint: `${service.url}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      scopes_supported: ["read", "write", "offline_access"],
      ...metadata,
    },
    registrations: () => service.requestsTo("/register").map(({ text }) => JSON.parse(text)),
    forms: () => service.requestsTo("/token").map(({ text }) => Object.fromEntries(new URLSearchParams(text))),
  };
  return issuer;
}

const TOOLS = ["read", "write"].map((name) => ({ name, inputSchema: { type: "object" } }));

/** An MCP server with the tools `read` and `write`, each of which needs the scope of its name. */
export async function startProtectedServer(issuer) {
  const service = await startHttpService({
    "/about": () => ({ status: server.metadata ? 200 : 404, body: server.metadata }),
    "/mcp": ({ text, headers }) => {
      const challenge = (status, rest) => ({
        status,
        headers: { "www-authenticate": `Basic realm="x", Bearer ${rest}` },
      });
      if (!headers.authorization) return challenge(401, `resource_metadata="${service.url}/about", scope="read"`);
      const { id, method, params } = JSON.parse(text);
      const granted = atob(headers.authorization.replace("Bearer token-", "")).split(" ");
      if (method === "tools/call") {
        server.calls.push(params.name);
        if (!granted.includes(params.name)) return challenge(403, `error="insufficient_scope", scope="${params.name}"`);
      }
      const result = {
        "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
        "tools/list": { tools: TOOLS },
        "tools/call": { content: [] },
      }[method];
      return { body: { jsonrpc: "2.0", id, result } };
    },
  });
  onTestFinished(service.stop);
  const server = {
    url: `${service.url}/mcp`,
    origin: service.url,
    routes: service.routes,
    calls: [],
    metadata: { resource: service.url, authorization_servers: [issuer.url], scopes_supported: ["read", "write"] },
  };
  return server;
}
