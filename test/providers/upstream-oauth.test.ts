import { describe, expect, it } from "vitest";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { startIssuer, startProtectedServer } from "../support/upstreams/protected-server.ts";

const gateway = useGateway();
let count = 0;

/** A provider behind OAuth. `given` may be a function of its authorization server. */
async function protectedProvider(given = {}, metadata = {}) {
  const { admin } = gateway.tenant;
  const name = `crm${++count}`;
  const issuer = await startIssuer(metadata);
  const server = await startProtectedServer(issuer);
  const save = (credential) =>
    admin.api("PUT", `/providers/${name}`, {
      kind: "mcp",
      url: server.url,
      credential: { type: "oauth", ...credential },
      effects: { read: "read" },
    });
  const begin = () => admin.api("POST", `/connections/${name}/authorization`);
  /** Gives the authorization request's parameters, and how the connection ended. */
  async function connect(answer = {}) {
    const asked = Object.fromEntries(new URL((await begin()).body.url).searchParams);
    const ended = await admin.api("PUT", `/connections/${name}`, { code: asked.scope, state: asked.state, ...answer });
    const digest = (await admin.get(`/providers/${name}`)).changeDigest;
    if (digest) await admin.api("POST", `/providers/${name}/change/acceptance`, { digest });
    return { ...asked, status: ended.status };
  }
  const saved = await save(typeof given === "function" ? given(issuer) : given);
  const run = (tool: string) => admin.api("POST", `/commands/${name}_${tool}`, {});
  return { name, issuer, server, saved, save, begin, connect, run };
}

const expire = () => gateway.sql("update tenant.provider_tokens set expires_at = now() where tenant_id = $1");
const urlsOf = ({ url }) => ({ authorizationUrl: `${url}/authorize`, tokenUrl: `${url}/token`, clientId: "gateway" });

describe("an authorization", () => {
  it("asks for the challenge's scope, offline access and the metadata's resource, and so does each refresh", async () => {
    const { issuer, server, connect, run } = await protectedProvider();
    expect(issuer.registrations()).toMatchObject([{ application_type: "native", scope: "read write offline_access" }]);
    expect(await connect({ code: "read" })).toMatchObject({ scope: "read offline_access", resource: server.origin });
    await expire();
    expect((await run("read")).status).toBe(200);
    expect(issuer.forms()[1]).toMatchObject({ grant_type: "refresh_token", scope: "read", resource: server.origin });

    issuer.refuses = ({ scope }) => scope && "invalid_scope";
    await expire();
    expect((await run("read")).status).toBe(200);
  });

  it("has the admin's scope, and no resource if they say so", async () => {
    const { issuer, save, connect, run } = await protectedProvider({ resource: "none" });
    expect((await save({ scope: "read write", resource: "none" })).status).toBe(200);
    const asked = await connect();
    await expire();
    await run("read");
    expect(asked.scope).toBe("read write offline_access");
    expect([asked, ...issuer.forms()].map(({ resource }) => resource)).toEqual([undefined, undefined, undefined]);
  });

  it("follows the metadata of URLs that an admin gave, and needs the iss that it promises", async () => {
    const promise = { authorization_response_iss_parameter_supported: true };
    const { issuer, server, connect } = await protectedProvider(urlsOf, promise);
    for (const answer of [{}, { iss: server.origin }]) expect((await connect(answer)).status).toBe(502);
    expect(issuer.forms()).toEqual([]);
    const asked = await connect({ iss: issuer.url });
    expect(asked).toMatchObject({ status: 200, scope: "read offline_access", resource: server.origin });
  });

  it("keeps a client of 0.1.0 to the scope that it was registered for", async () => {
    const stored = (issuer) => ({ ...urlsOf(issuer), issuer: issuer.url, scope: "read write" });
    expect(await (await protectedProvider(stored)).connect()).toMatchObject({ status: 200, scope: "read write" });
  });

  it("is not begun for another resource, unless the admin names that", async () => {
    const { server, save, begin, connect } = await protectedProvider();
    server.metadata.resource = "api://other";
    expect((await begin()).body.detail).toContain("another resource");
    await save({ resource: "api://other" });
    expect((await connect()).resource).toBe("api://other");
  });

  it("is not begun with a server that does not declare PKCE", async () => {
    const { issuer, saved } = await protectedProvider({}, { code_challenge_methods_supported: undefined });
    expect([saved.status, saved.body.detail, issuer.registrations()]).toEqual([400, expect.stringMatching("PKCE"), []]);
  });
});

describe("a grant that is too narrow", () => {
  it("gives a link, and the approved write waits for the member to send it again", async () => {
    const { admin, reviewer } = gateway.tenant;
    const { name, server, connect, run } = await protectedProvider();
    await connect();
    const id = await gateway.approved(`${name}_write`, {}, { author: admin, reviewer });
    expect((await run("write")).body).toMatchObject({ code: "connection_required", connectUrl: expect.any(String) });
    expect([server.calls, (await admin.get(`/approvals/${id}`)).state]).toEqual([["write"], "approved"]);
    expect((await connect()).scope).toBe("read offline_access write");
    expect(server.calls).toEqual(["write"]);
    expect((await run("write")).status).toBe(200);
  });

  it("gives no second link for a scope that was asked for in vain", async () => {
    const { connect, run } = await protectedProvider();
    for (const code of ["connection_required", "upstream_failed"]) {
      await connect({ code: "other" });
      expect((await run("read")).body.code).toBe(code);
    }
  });
});

describe("a client that Countersign registered", () => {
  it("is kept when the provider is saved again, as it was given or as it is shown", async () => {
    const { issuer, saved, save, connect, run } = await protectedProvider();
    await connect();
    for (const credential of [{}, saved.body.credential])
      expect((await save(credential)).body.credential).toEqual(saved.body.credential);
    expect([(await run("read")).status, issuer.registrations().length]).toEqual([200, 1]);
  });

  it("is registered afresh after the admin has removed the credential", async () => {
    const { name, server, save } = await protectedProvider();
    await gateway.register(name, { kind: "mcp", url: server.url, credential: null });
    expect((await save({})).body.credential.clientId).toBe("client-2");
  });

  it("is replaced once it is forgotten or has expired", async () => {
    const { issuer, connect, run } = await protectedProvider();
    await connect();
    issuer.refuses = (_form, { authorization }) =>
      atob(authorization.slice(6)) === "client-1:secret-1" && "invalid_client";
    await expire();
    expect((await run("read")).body.code).toBe("connection_required");
    issuer.client = { client_secret_expires_at: 1 };
    expect(await connect()).toMatchObject({ client_id: "client-2", status: 200 });
    issuer.client = {};
    for (const _ of [1, 2]) expect((await connect()).client_id).toBe("client-3");
  });

  it("follows the server to the authorization server that it names, and to no other", async () => {
    const { issuer, server, begin, connect } = await protectedProvider();
    const next = await startIssuer();
    const { metadata } = server;
    server.metadata = undefined;
    server.routes["/.well-known/oauth-authorization-server"] = () => ({
      body: { ...next.metadata, issuer: server.origin },
    });
    expect((await begin()).body.detail).toContain("no longer names");
    server.metadata = { ...metadata, authorization_servers: [next.url, issuer.url] };
    await connect();
    expect(next.registrations()).toEqual([]);
    server.metadata = { ...metadata, authorization_servers: [next.url] };
    expect((await connect()).status).toBe(200);
    expect([next.registrations().length, next.forms().length]).toEqual([1, 1]);
  });
});

describe("an admin's client", () => {
  it("never goes to another authorization server", async () => {
    const { server, save, begin, connect } = await protectedProvider({ clientId: "ours", clientSecret: "our-secret" });
    const next = await startIssuer();
    server.metadata.authorization_servers = [next.url];
    expect((await begin()).body.detail).toContain("a new authorization server");
    await save({ clientId: "theirs", clientSecret: "their-secret" });
    expect(await connect()).toMatchObject({ client_id: "theirs", status: 200 });
    expect(next.registrations()).toEqual([]);
  });

  it("has its Basic credentials form-encoded, unless the server takes them only as they are", async () => {
    const issuer = await startIssuer();
    const credential = {
      type: "client_credentials",
      tokenUrl: `${issuer.url}/token`,
      clientId: "a:b",
      clientSecret: "c+d é",
    };
    const bank = await gateway.service();
    await gateway.register("machine", { kind: "openapi", spec: BANK, baseUrl: bank.url, credential });
    const userOf = ({ authorization }) => Buffer.from(authorization.slice(6), "base64").toString();
    const call = async () => (await gateway.tenant.admin.api("POST", "/commands/machine_echo", {})).status;
    expect(await call()).toBe(200);
    issuer.refuses = (_form, headers) => userOf(headers).includes("%") && "invalid_client";
    await expire();
    expect(await call()).toBe(200);
    const encoded = "a%3Ab:c%2Bd+%C3%A9";
    expect(issuer.requestsTo("/token").map(({ headers }) => userOf(headers))).toEqual([encoded, encoded, "a:b:c+d é"]);
  });
});

it("serves a client ID metadata document for each provider", async () => {
  const { redirectUri } = (await protectedProvider()).saved.body;
  expect(await (await fetch(`${redirectUri}/client.json`)).json()).toMatchObject({
    client_id: `${redirectUri}/client.json`,
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  });
  expect((await fetch(`${redirectUri}%2F../client.json`)).status).toBe(404);
});
