import { Fault } from "./findings.ts";
import { forward, KEEP_AUTHORIZATION, KEEP_CHALLENGE, KEEP_CORS, KEEP_HOST, setPublicUrl } from "./fixes.ts";
import { mcpRequest } from "./request.ts";
import { describe, quote, type Target } from "./target.ts";

/** Pages on loopback may always connect, so a refusal is the proxy's and not that of ALLOWED_ORIGINS. */
const PAGE_ORIGIN = "http://localhost:6274";

export async function checkReach(target: Target): Promise<string> {
  const reply = await target.ask(target.path, mcpRequest("tools/list"));
  if (reply.status >= 500) {
    throw new Fault(describe(reply), [
      "Check that a replica answers /readyz, and that the proxy's upstream is its HOST and PORT.",
    ]);
  }
  const { hostname, protocol } = new URL(target.origin);
  const served = reply.status === 403 ? /answers for (\S+) only/.exec(reply.text)?.[1] : undefined;
  if (served === hostname) throw new Fault("The proxy rewrites the Host header, so the server refuses.", KEEP_HOST);
  if (served) throw new Fault(`The server's PUBLIC_URL is for ${quote(served)}.`, setPublicUrl(target.origin));
  return `It answers ${protocol === "https:" ? "with a valid certificate" : "on loopback"}, with no redirect.`;
}

export async function checkChallenge(target: Target): Promise<string> {
  for (const init of [mcpRequest("tools/list"), { method: "GET" }]) {
    const reply = await target.ask(target.path, init);
    if (reply.status !== 401) {
      throw new Fault(`A ${init.method} with no token should get 401, but ${describe(reply)}`, [
        `Check the URL, which looks like ${target.origin}/t/TENANT/mcp.`,
        ...forward(target.path),
      ]);
    }
    const challenge = reply.headers.get("www-authenticate");
    if (!challenge) throw new Fault("The 401 has no WWW-Authenticate header, so hosts cannot sign in.", KEEP_CHALLENGE);
    const metadata = /^Bearer .*resource_metadata="([^"]*)"/i.exec(challenge)?.[1];
    if (!metadata) throw new Fault(`The challenge is not Countersign's: ${quote(challenge)}.`, forward(target.path));
    if (URL.parse(metadata)?.origin !== target.origin) {
      throw new Fault(`The challenge sends hosts to ${quote(metadata)}, which is not the address you typed.`, [
        ...KEEP_HOST,
        ...setPublicUrl(target.origin),
      ]);
    }
  }
  return "A request with no token is told where the metadata is.";
}

/** The server answers a bad token with `invalid_token`, and a missing one without, so no real token is needed. */
export async function checkAuthorizationHeader(target: Target): Promise<string> {
  const reply = await target.ask(target.path, mcpRequest("tools/list", { authorization: "Bearer not-a-token" }));
  if (reply.status !== 401) throw new Fault(`With a token, ${describe(reply)}`, forward(target.path));
  if (reply.headers.get("www-authenticate")?.includes("invalid_token")) return "It reaches the server.";
  throw new Fault("The server did not see the token that was sent. Hosts would sign in for ever.", KEEP_AUTHORIZATION);
}

function lists(headers: Headers, name: string, wanted: string): boolean {
  const listed = (headers.get(name) ?? "").toLowerCase().split(/\s*,\s*/);
  // The Fetch standard: a wildcard never stands for Authorization.
  return listed.includes(wanted) || (listed.includes("*") && wanted !== "authorization");
}

export async function checkCors(target: Target): Promise<string> {
  const sent = ["authorization", "content-type", "mcp-protocol-version"];
  const preflight = await target.ask(target.path, {
    method: "OPTIONS",
    headers: {
      origin: PAGE_ORIGIN,
      "access-control-request-method": "POST",
      "access-control-request-headers": sent.join(),
    },
  });
  if (preflight.status >= 400) throw new Fault(`To a preflight, ${describe(preflight)}`, KEEP_CORS);
  const reply = await target.ask(target.path, mcpRequest("tools/list", { origin: PAGE_ORIGIN }));
  for (const { headers } of [preflight, reply]) {
    const allowed = headers.get("access-control-allow-origin") ?? undefined;
    if (allowed !== "*" && allowed !== PAGE_ORIGIN) {
      throw new Fault(`Access-Control-Allow-Origin is ${quote(allowed)}, so hosts in a browser fail.`, KEEP_CORS);
    }
  }
  const barred = [
    ...sent.filter((name) => !lists(preflight.headers, "access-control-allow-headers", name)),
    ...["www-authenticate", "mcp-session-id"].filter(
      (name) => !lists(reply.headers, "access-control-expose-headers", name),
    ),
  ];
  if (barred.length > 0) throw new Fault(`A host in a browser cannot use ${barred.join(", ")}.`, KEEP_CORS);
  return "A host in a browser may send a token and read the challenge.";
}
