import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { decodeJwt, exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";
import { Browser } from "../members/browser.ts";
import { authorization } from "../members/oauth.ts";
import { callApi } from "../members/person.ts";

export const DIRECTORY = "0b5f3c1e-7a42-4d19-9c6e-2f8a1d3b4c5e";
export const DOMAIN = "corp.example";
export const MAPPINGS = ["admin", "author", "reviewer"].map((role) => ({ group: `${role}s`, roles: [role] }));

/** Each vendor's issuer, where it puts what it says of a person, and which requests it turns down. */
const SHAPES = {
  generic: { path: "", idToken: ({ groups }) => ({ groups }) },
  entra: {
    path: `/${DIRECTORY}/v2.0`,
    idToken: ({ name, email, groups }) => ({
      tid: DIRECTORY,
      oid: `oid-${name}`,
      email: undefined,
      preferred_username: email,
      groups,
    }),
    refuses: (query) => query.has("resource"),
  },
  okta: {
    path: "/oauth2/default",
    userInfo: ({ groups }) => ({ groups }),
    accessToken: () => ({ scp: ["openid", "groups"], aud: "api://default" }),
  },
  auth0: {
    path: "/",
    idToken: ({ groups }) => ({ "https://countersign/groups": groups }),
    refuses: (query) => !query.has("audience"),
  },
  keycloak: {
    path: "/realms/corp",
    accessToken: ({ groups }) => ({ azp: "countersign", realm_access: { roles: groups } }),
  },
  google: {
    path: "",
    idToken: () => ({ hd: DOMAIN }),
    refuses: (query) => query.get("prompt")?.includes("login") || query.get("scope").includes("offline_access"),
  },
};

async function signingKey() {
  const { privateKey, publicKey } = await generateKeyPair("RS256", { extractable: true });
  const named = { kid: randomUUID(), alg: "RS256" };
  return { privateKey, named, jwk: { ...(await exportJWK(publicKey)), ...named } };
}

const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Account <input name="account"></label><button>Enter</button></form>`;

/** A real OpenID provider on loopback, whose tokens are reshaped and signed again as a vendor's would be. */
export async function startProvider(preset: keyof typeof SHAPES, gateway: string) {
  const shape = SHAPES[preset];
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const mount = shape.path.replace(/\/$/, "");
  let key = await signingKey();
  const idp = {
    origin,
    issuer: origin + shape.path,
    secret: randomBytes(24).toString("hex"),
    people: new Map(),
    refusedClients: 0,
    /** The query of each authorization request. */
    requests: [] as URLSearchParams[],
    /** Ways to misbehave: `down`, `keysDown`, `wrongKey`, `noRefresh`, `onlyAuthMethod`, `skew` in seconds, and `claims` to overwrite. */
    faults: {} as Record<string, unknown>,
    add(name: string, groups: string[], claims = {}) {
      idp.people.set(name, { name, email: `${name}@${DOMAIN}`, groups, claims });
      return name;
    },
    settings: (more = {}) => ({
      preset,
      issuer: idp.issuer,
      clientId: "countersign",
      clientSecret: idp.secret,
      mappings: MAPPINGS,
      ...more,
    }),
    /** An Identity Assertion JWT Authorization Grant. */
    assert(claims, header = {}) {
      const iat = Math.floor(Date.now() / 1000);
      return new SignJWT({ iss: idp.issuer, jti: randomUUID(), iat, exp: iat + 300, ...claims })
        .setProtectedHeader({ ...key.named, typ: "oauth-id-jag+jwt", ...header })
        .sign(key.privateKey);
    },
    async rotateKeys() {
      key = await signingKey();
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  const provider = new Provider(idp.issuer, {
    clients: [
      {
        client_id: "countersign",
        client_secret: idp.secret,
        redirect_uris: [`${gateway}/identity-provider/callback`],
        grant_types: ["authorization_code", "refresh_token"],
        require_auth_time: true,
      },
    ],
    jwks: { keys: [{ ...(await exportJWK(key.privateKey)), ...key.named }] },
    // Cookies ignore ports, and the gateway uses the default names.
    cookies: { keys: [idp.secret], names: { session: "idp", interaction: "idp_step", resume: "idp_resume" } },
    claims: { email: ["email"], profile: ["name"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    interactions: { url: (_ctx, { uid }) => `/login/${uid}` },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, IdToken: 600, RefreshToken: 600, Grant: 600, Session: 600, Interaction: 600 },
    issueRefreshToken: () => !idp.faults.noRefresh,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    findAccount(_ctx, sub) {
      const person = idp.people.get(sub);
      return person && { accountId: sub, claims: () => ({ sub, ...shape.userInfo?.(person) }) };
    },
  });

  const sign = async (claims) => {
    const { privateKey } = idp.faults.wrongKey ? await signingKey() : key;
    return new SignJWT(claims).setProtectedHeader(key.named).sign(privateKey);
  };
  const opaqueTokens = new Map<string, string>();
  provider.use(async (ctx, next) => {
    await next();
    if (!ctx.body?.id_token) return;
    const claims = decodeJwt(ctx.body.id_token);
    const person = idp.people.get(claims.sub);
    for (const time of ["iat", "exp", "auth_time"]) claims[time] += idp.faults.skew ?? 0;
    const about = { name: person.name, email: person.email, email_verified: true, ...shape.idToken?.(person) };
    ctx.body.id_token = await sign({ ...claims, ...about, ...person.claims, ...idp.faults.claims });
    if (!shape.accessToken) return;
    const jwt = await sign({ iss: idp.issuer, sub: claims.sub, jti: randomUUID(), ...shape.accessToken(person) });
    opaqueTokens.set(`Bearer ${jwt}`, `Bearer ${ctx.body.access_token}`);
    ctx.body.access_token = jwt;
  });

  async function interact(request, response) {
    const { prompt, params, session, lastSubmission } = await provider.interactionDetails(request, response);
    if (prompt.name === "login" && request.method === "GET") {
      return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
    }
    const login = prompt.name === "login" && { accountId: new URLSearchParams(await text(request)).get("account") };
    const grant = new provider.Grant({ accountId: (login || session).accountId, clientId: "countersign" });
    grant.addOIDCScope(params.scope);
    const result = { ...lastSubmission, ...(login && { login }), consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  server.on("request", (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    if (idp.faults.down || (idp.faults.keysDown && pathname === `${mount}/jwks`)) return response.writeHead(503).end();
    if (pathname.startsWith("/login/")) return interact(request, response);
    if (pathname === `${mount}/jwks`) {
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ keys: [key.jwk] }));
    }
    const method = request.headers.authorization ? "client_secret_basic" : "client_secret_post";
    if (pathname === `${mount}/token` && (idp.faults.onlyAuthMethod ?? method) !== method) {
      // As Authelia does, which holds a client to the method that it was registered with.
      idp.refusedClients += 1;
      return response.writeHead(401, { "content-type": "application/json" }).end('{"error":"invalid_client"}');
    }
    request.originalUrl = request.url;
    request.url = request.url.slice(mount.length);
    if (pathname === `${mount}/auth`) {
      idp.requests.push(new URLSearchParams(searchParams));
      if (shape.refuses?.(searchParams)) return response.writeHead(400).end("This vendor refuses that request.");
      if (preset === "google") {
        for (const ignored of ["max_age", "prompt"]) searchParams.delete(ignored);
        request.url = `/auth?${searchParams}`;
        request.originalUrl = request.url;
      }
    }
    const opaque = opaqueTokens.get(request.headers.authorization);
    if (opaque) request.headers.authorization = opaque;
    return serve(request, response);
  });
  return idp;
}

/** Follows a browser through the provider's form, and stops at one of our pages or at the client. */
export async function throughProvider(browser: Browser, start: string | URL, account: string) {
  let page = await browser.open(start);
  while (page.left ? page.url.port !== "9" : page.html.includes('name="account"')) {
    page = await browser.open(page.url, page.left ? undefined : { account });
  }
  return page;
}

/** An admin's test, as the console runs it. Gives the report. */
export async function testAs(admin, id: string, account: string) {
  const { url } = (await admin.api("POST", `/identity-provider/candidates/${id}/test`)).body;
  const page = await throughProvider(new Browser(), url, account);
  return (await admin.api("POST", "/identity-provider/test-results", { query: page.url.search.slice(1) })).body;
}

/** Saves, tests and asks to activate. */
export async function activate(admin, settings, account: string) {
  const saved = await admin.api("POST", "/identity-provider/candidates", settings);
  if (saved.status !== 200) throw new Error(saved.body.detail);
  const { id } = saved.body;
  const report = await testAs(admin, id, account);
  if (!report.received || report.problem) throw new Error(JSON.stringify(report));
  return { id, report, ...(await admin.api("PUT", "/identity-provider", { id })) };
}

/** The CLI's sign-in through the provider. Gives a way to call the API, or the page at which it stopped. */
export async function signInThrough(
  origin,
  tenant,
  account,
  { scope = "api", browser = new Browser(), password } = {},
) {
  const { url, exchange } = authorization(origin, { client_id: "countersign-cli", tenant, scope });
  const offer = await browser.open(url);
  let page = await throughProvider(browser, (await browser.open(offer.url, { action: "provider" })).url, account);
  if (password) page = await browser.open(`${offer.url}/link`, { password });
  if (!page.left) return { html: page.html };
  const tokens = (await exchange(page.url)).body;
  const api = (method: string, path: string, body?) => callApi(origin, tokens.access_token, method, path, body);
  return { tokens, api, browser, me: (await api("GET", "/me")).body };
}
