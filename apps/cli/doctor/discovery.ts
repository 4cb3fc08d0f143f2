import { Fault } from "./findings.ts";
import { forward, KEEP_HOST, setPublicUrl, WELL_KNOWN } from "./fixes.ts";
import { HOST_NAME } from "./request.ts";
import { describe, quote, type Target } from "./target.ts";

const ENDPOINTS = {
  authorization_endpoint: "/authorize",
  token_endpoint: "/token",
  registration_endpoint: "/register",
  revocation_endpoint: "/revoke",
  jwks_uri: "/jwks",
} as const;

async function documentAt(target: Target, name: string, field: string): Promise<Record<string, unknown>> {
  const reply = await target.ask(`/.well-known/${name}`);
  if (reply.status === 200 && field in reply.json) return reply.json;
  throw new Fault(`${describe(reply)} Hosts need Countersign's JSON there.`, WELL_KNOWN);
}

/** RFC 9728 §3.3: a host refuses metadata whose `resource` is not the URL that it was given. */
export async function checkResourceMetadata(target: Target): Promise<string> {
  const metadata = await documentAt(target, `oauth-protected-resource${target.path}`, "resource");
  const [issuer] = [metadata.authorization_servers].flat();
  if (!target.owns(issuer)) {
    throw new Fault(`It sends hosts to sign in at ${quote(issuer)}.`, setPublicUrl(target.origin));
  }
  if (metadata.resource !== target.url) {
    throw new Fault(`Its resource is ${quote(metadata.resource)}, and not the URL you typed.`, KEEP_HOST);
  }
  return "Its resource is the URL you typed.";
}

/** RFC 8414 §3.3. */
export async function checkIssuerMetadata(target: Target): Promise<string> {
  const metadata = await documentAt(target, "oauth-authorization-server", "issuer");
  const { issuer } = metadata;
  if (!target.owns(issuer)) throw new Fault(`The issuer is ${quote(issuer)}.`, setPublicUrl(target.origin));
  const another = ["Something else answers this address, or a cache holds an old copy.", ...WELL_KNOWN];
  for (const [name, path] of Object.entries(ENDPOINTS)) {
    if (metadata[name] !== `${issuer}${path}`) {
      throw new Fault(`Its ${name} is ${quote(metadata[name])}, and not the issuer's ${path}.`, another);
    }
  }
  if (![metadata.code_challenge_methods_supported].flat().includes("S256")) {
    throw new Fault("It does not offer PKCE with S256, so hosts refuse it.", another);
  }
  return "The issuer and its endpoints are at this origin.";
}

export async function checkUnknownWellKnown(target: Target): Promise<string> {
  const reply = await target.ask("/.well-known/countersign-doctor");
  if (reply.status === 404) return "They are 404.";
  throw new Fault(`${describe(reply)} Hosts try several such addresses, and move on only after a 404.`, WELL_KNOWN);
}

/** Registers as a host on this machine would, and gives the client's id. */
export async function register(target: Target): Promise<string> {
  const reply = await target.ask(ENDPOINTS.registration_endpoint, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: HOST_NAME,
      redirect_uris: ["http://127.0.0.1/callback"],
      token_endpoint_auth_method: "none",
    }),
  });
  if (typeof reply.json.client_id === "string") return reply.json.client_id;
  if (reply.status !== 429) throw new Fault(describe(reply), forward("POST /register"));
  throw new Fault(describe(reply), [
    "Wait, and try again. If everyone is limited together, name the proxy's address in TRUSTED_PROXIES.",
    "nginx: proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;",
  ]);
}
