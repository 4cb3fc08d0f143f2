import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ask, assemble } from "../support/compliance/filing.ts";
import { Browser } from "../support/members/browser.ts";
import { connectWithToken, modernRequest, post } from "../support/members/hosts.ts";
import { authorization, claimsOf, postForm, REDIRECT, register, signIn } from "../support/members/oauth.ts";
import { callApi } from "../support/members/person.ts";
import { loopbackCertificate } from "../support/network/tls.ts";
import { Product } from "../support/product/product.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const product = new Product();
const published = new Map();
let certificate;
let site;
let acme;
let globex;
let origin;
let resource;

beforeAll(async () => {
  certificate = loopbackCertificate();
  site = await startReceiver(({ path }, response) => {
    const answer = published.get(path);
    if (typeof answer === "number") response.writeHead(answer).end();
    else response.end(JSON.stringify(answer));
  }, certificate);
  await product.start({ env: { ...certificate.env, OUTBOUND_ALLOW: "127.0.0.1" } });
  [acme, globex] = await Promise.all([product.tenant(), product.tenant({ documents: false, cast: {} })]);
  ({ origin } = product);
  resource = acme.author.mcpUrl();
});

afterAll(async () => {
  site.stop();
  await product.stop();
  certificate.remove();
});

const statusWith = async (token) => (await post(resource, token, modernRequest("tools/list"))).status;
const addClient = async (client) => (await acme.admin.api("POST", "/clients", client)).body;

function publish(document = {}) {
  const path = `/${randomUUID()}/client.json`;
  const client_id = site.url + path;
  published.set(path, {
    client_id,
    client_name: "Published host",
    redirect_uris: ["http://localhost/callback", "cursor://host/callback"],
    ...document,
  });
  return { client_id, path, params: { client_id, resource, redirect_uri: "http://localhost:4567/callback" } };
}

describe("a client ID metadata document", () => {
  it("is advertised, read as leniently as a registration, and named at consent", async () => {
    const metadata = await (await fetch(`${origin}/.well-known/oauth-authorization-server`)).json();
    expect(metadata.client_id_metadata_document_supported).toBe(true);
    const { params } = publish({ grant_types: ["authorization_code", "magic"], scope: "unknown" });
    const browser = new Browser();
    const tokens = await signIn(origin, acme.author, params, browser);
    expect([await statusWith(tokens.access_token), Boolean(tokens.refresh_token)]).toEqual([200, true]);
    expect((await browser.open(authorization(origin, params).url)).html).toContain(
      `published by <strong>${new URL(site.url).host}`,
    );
    const deciding = { ...params, resource: `${origin}/api`, tenant: acme.slug, scope: "api approvals:decide" };
    expect(claimsOf((await signIn(origin, acme.reviewer, deciding)).access_token).scope).toBe("api");
  });

  it("authenticates with private_key_jwt against its own key set", async () => {
    const [own, other] = [await generateKeyPair("RS256"), await generateKeyPair("RS256")];
    published.set("/jwks", { keys: [{ ...(await exportJWK(own.publicKey)), kid: "k" }] });
    const { client_id, params } = publish({
      token_endpoint_auth_method: "private_key_jwt",
      jwks_uri: `${site.url}/jwks`,
    });
    const { url, exchange } = authorization(origin, params);
    const callback = await new Browser().authorize(url, acme.author);
    const signedBy = async ({ privateKey }) => ({
      client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      client_assertion: await new SignJWT({ iss: client_id, sub: client_id, aud: `${origin}/token`, jti: randomUUID() })
        .setProtectedHeader({ alg: "RS256", kid: "k" })
        .setExpirationTime("1m")
        .sign(privateKey),
    });
    for (const proof of [{}, await signedBy(other)])
      expect((await exchange(callback, proof)).body.error).toBe("invalid_client");
    expect((await exchange(callback, await signedBy(own))).status).toBe(200);
  });

  it("falls back to its last good copy on a replica that never saw it, unless it is gone", async () => {
    const [blocked, gone, unseen] = [publish(), publish(), publish()];
    const tokens = [
      await signIn(origin, acme.author, blocked.params),
      await signIn(origin, acme.author, gone.params),
      {},
    ];
    published.set(blocked.path, 403).set(gone.path, 404).set(unseen.path, 503);
    const { url } = await product.addReplica();
    const refresh = ({ client_id }, index) =>
      postForm(`${url}/token`, { grant_type: "refresh_token", client_id, refresh_token: tokens[index].refresh_token });
    expect((await Promise.all([blocked, gone, unseen].map(refresh))).map(({ body }) => body.error)).toEqual([
      undefined,
      "invalid_client",
      "invalid_client",
    ]);
  });

  it.each([
    [403, "status 403"],
    [404, "status 404"],
    ["text", "not a JSON object"],
  ])("is named on the page with the cause and the way round, when its server gives %s", async (answer, cause) => {
    const { client_id, path, params } = publish();
    published.set(path, answer === "text" ? undefined : answer);
    const { status, html } = await new Browser().open(authorization(origin, params).url);
    expect(status).toBeGreaterThanOrEqual(400);
    for (const words of [client_id, cause, "--oauth-client-registration dcr"]) expect(html).toContain(words);
  });

  it("goes on being fetched when strangers have used up its host's budget", async () => {
    const known = publish();
    await signIn(origin, acme.author, known.params);
    const budget = `key_hash = encode(sha256('fetch ${new URL(site.url).host}'), 'hex')`;
    await product.sql(`update directory.throttles set count = 300 where ${budget}`);
    await expect(signIn(origin, acme.author, publish().params)).rejects.toThrow("invalid_client");
    await new Browser().open(authorization(product.replicas[1].url, known.params).url);
    expect(site.requests.filter(({ path }) => path === known.path)).toHaveLength(2);
    await product.sql(`delete from directory.throttles where ${budget}`);
  });

  it("is refused when it names another client, wants a secret, or lies behind the outbound guard", async () => {
    for (const document of [
      { client_id: "https://host.example/client.json" },
      { token_endpoint_auth_method: "client_secret_basic" },
    ]) {
      await expect(signIn(origin, acme.author, publish(document).params)).rejects.toThrow("invalid_client");
    }
    const { url } = await product.addReplica({ OUTBOUND_ALLOW: "" });
    const { params, path } = publish();
    expect((await new Browser().open(authorization(url, params).url)).html).toContain("invalid_client");
    expect(site.requests.filter((request) => request.path === path)).toEqual([]);
  });
});

describe("dynamic registrations", () => {
  it("lapse when unused, and last when used", async () => {
    const [unused, used] = [await register(origin), await register(origin)];
    await signIn(origin, acme.author, { client_id: used.client_id, resource });
    await product.sql(
      "update directory.oauth_artefacts set expires_at = expires_at - interval '8 days' where kind = 'Client'",
    );
    await expect(signIn(origin, acme.author, { client_id: unused.client_id, resource })).rejects.toThrow(
      "invalid_client",
    );
    expect(await signIn(origin, acme.author, { client_id: used.client_id, resource })).toHaveProperty("access_token");
  });

  it("are limited for each address", async () => {
    const own = "key_hash = encode(sha256('register 127.0.0.1'), 'hex')";
    await product.sql(`update directory.throttles set count = 999 where ${own}`);
    expect([(await register(origin)).status, (await register(origin)).status]).toEqual([201, 429]);
    await product.sql(`delete from directory.throttles where ${own}`);
  });
});

describe("a client that an admin registered", () => {
  it("decides only if it is trusted, serves only its tenant, and ends when deleted", async () => {
    const app = { kind: "app", name: "Board portal", redirectUris: [REDIRECT] };
    const [plain, trusted] = [await addClient(app), await addClient({ ...app, trusted: true, confidential: true })];
    const params = { resource: `${origin}/api`, tenant: acme.slug, scope: "api approvals:decide" };
    expect(claimsOf((await signIn(origin, acme.reviewer, { ...params, client_id: plain.id })).access_token).scope).toBe(
      "api",
    );

    const { url, exchange } = authorization(origin, { ...params, client_id: trusted.id });
    const callback = await new Browser().authorize(url, acme.reviewer);
    expect((await exchange(callback)).body.error).toBe("invalid_client");
    const token = (await exchange(callback, { client_secret: trusted.secret })).body.access_token;
    const host = await acme.author.host();
    const id = await ask(host, await assemble(host));
    const { digest } = await acme.reviewer.get(`/approvals/${id}`);
    expect(
      (await callApi(origin, token, "POST", `/approvals/${id}/decisions`, { decision: "approve", digest })).body.state,
    ).toBe("approved");

    await expect(
      signIn(origin, globex.admin, { client_id: trusted.id, resource: globex.admin.mcpUrl() }),
    ).rejects.toThrow("invalid_target");
    await expect(signIn(origin, globex.admin, { client_id: trusted.id, resource: `${origin}/api` })).rejects.toThrow(
      "does not let this app",
    );
    expect(
      JSON.stringify([await acme.admin.get("/clients"), await product.sql("select * from tenant.clients")]),
    ).not.toContain(trusted.secret);
    expect((await globex.admin.api("DELETE", `/clients/${trusted.id}`)).status).toBe(404);
    await acme.admin.api("DELETE", `/clients/${trusted.id}`);
    expect((await callApi(origin, token, "GET", "/me")).status).toBe(401);
  });

  it("can be a service account, which asks and never decides", async () => {
    const { id: client_id, secret } = await addClient({ kind: "service", name: "Nightly job", roles: ["author"] });
    const credentials = (extra) =>
      postForm(`${origin}/token`, { grant_type: "client_credentials", client_id, client_secret: secret, ...extra });
    expect((await credentials({ client_secret: "wrong" })).body.error).toBe("invalid_client");
    expect((await credentials({ resource: globex.admin.mcpUrl() })).body.error).toBe("invalid_target");
    const hostToken = (await credentials({})).body.access_token;
    const host = await connectWithToken(resource, hostToken);
    const id = await ask(host, await assemble(host));
    await host.close();
    const { requester, digest } = await acme.reviewer.get(`/approvals/${id}`);
    expect(requester.name).toBe("Nightly job");

    expect((await acme.admin.api("PUT", `/members/${requester.id}/roles`, { roles: ["reviewer"] })).status).toBe(400);
    expect((await acme.admin.api("DELETE", `/grants/${client_id}`)).status).toBe(409);
    const giveRoles = (roles) =>
      product.sql("update tenant.members set roles = $2 where id = $1", [requester.id, roles]);
    await giveRoles(["reviewer"]);
    const token = (await credentials({ resource: `${origin}/api`, scope: "api approvals:decide" })).body.access_token;
    expect(
      (await callApi(origin, token, "POST", `/approvals/${id}/decisions`, { decision: "approve", digest })).body.code,
    ).toBe("not_eligible");
    await giveRoles(["admin", "reviewer"]);
    // Any change makes the replicas read the roles again.
    await acme.admin.api("PUT", "/library/roles", { title: "Roles" });
    expect(
      (await callApi(origin, token, "POST", "/invitations", { email: "a@example.com", roles: ["reviewer"] })).status,
    ).toBe(403);
    expect((await postForm(`${origin}/revoke`, { client_id, client_secret: secret, token })).body.error).toBe(
      "unsupported_token_type",
    );

    await acme.admin.api("DELETE", `/members/${requester.id}`);
    expect([await statusWith(hostToken), (await credentials({})).body.error]).toEqual([401, "invalid_client"]);
  });

  it.each([
    { kind: "app", name: "A", redirectUris: ["http://host.example/callback"] },
    { kind: "app", name: "A" },
    { kind: "service", name: "A", roles: ["reviewer"] },
    { kind: "service", name: "A", roles: ["author"], trusted: true },
  ])("is refused as %j", async (client) => {
    expect((await addClient(client)).code).toBe("invalid_input");
  });

  it("is the only kind that gets client credentials", async () => {
    const { client_id, client_secret } = await register(origin, {
      token_endpoint_auth_method: "client_secret_post",
      grant_types: ["client_credentials"],
    });
    expect(
      (await postForm(`${origin}/token`, { grant_type: "client_credentials", client_id, client_secret })).status,
    ).toBe(400);
  });
});

describe("the device flow", () => {
  const start = (client_id = "countersign-cli") =>
    postForm(`${origin}/device-authorization`, { client_id, tenant: acme.slug, scope: "api approvals:decide" });
  const poll = async ({ device_code }) =>
    (
      await postForm(`${origin}/token`, {
        grant_type: "urn:ietf:params:oauth:grant-type:device_code",
        client_id: "countersign-cli",
        device_code,
      })
    ).body;

  async function typeCode(browser, device, user_code = device.user_code) {
    const { html } = await browser.open(device.verification_uri);
    return browser.open(device.verification_uri, {
      xsrf: /name="xsrf" value="([^"]+)"/.exec(html)[1],
      confirm: "yes",
      user_code,
    });
  }

  it("signs a terminal in, once, and never gives it the right to decide", async () => {
    const { body: device } = await start();
    expect(device).not.toHaveProperty("verification_uri_complete");
    expect((await poll(device)).error).toBe("authorization_pending");
    const browser = new Browser();
    expect((await typeCode(browser, device, "BBBB-BBBB")).html).toContain("That code is wrong");
    const form = await typeCode(browser, device, device.user_code.toLowerCase());
    const consent = await browser.open(form.url, { email: acme.reviewer.email, password: acme.reviewer.password });
    expect(consent.html).toContain("the device that showed the code");
    expect((await browser.open(consent.url, {})).html).toContain("The device is connected");

    const tokens = await poll(device);
    expect((await callApi(origin, tokens.access_token, "GET", "/me")).body).toMatchObject({
      email: acme.reviewer.email,
      scopes: ["api"],
    });
    expect(tokens.refresh_token).toBeDefined();
    expect((await poll(device)).error).toBe("invalid_grant");
  });

  it("tells the terminal when the person declines, and is not for hosts", async () => {
    const { body: device } = await start();
    const browser = new Browser();
    expect((await browser.open((await typeCode(browser, device)).url, { action: "deny" })).html).toContain(
      "You declined",
    );
    expect((await poll(device)).error).toBe("access_denied");
    expect((await start((await register(origin)).client_id)).status).toBe(400);
  });
});

it("lets an admin limit which hosts connect, by where their codes go or by their document", async () => {
  const redirect_uris = ["https://host.example/callback", REDIRECT];
  const { client_id } = await register(origin, { client_name: "Claude", redirect_uris });
  const connect = (redirect_uri) => signIn(origin, acme.author, { client_id, resource, redirect_uri });
  const before = [await connect(redirect_uris[0]), await connect(REDIRECT)];
  const [listed, unlisted] = [publish(), publish()];
  for (const entry of ["claude", "https://*.host.example", "localhost:3000"]) {
    expect((await acme.admin.api("PUT", "/client-policy", { allowed: [entry] })).status).toBe(400);
  }
  await acme.admin.api("PUT", "/client-policy", { allowed: [redirect_uris[0]] });
  await acme.admin.api("PUT", "/client-policy", { allowed: ["https://Host.example/", listed.client_id] });

  expect(await Promise.all(before.map(({ access_token }) => statusWith(access_token)))).toEqual([200, 401]);
  await expect(signIn(origin, acme.author, { client_id: "countersign-cli", resource })).rejects.toThrow(
    "does not let this app",
  );
  await expect(connect(REDIRECT)).rejects.toThrow("ask an admin to allow loopback");
  await expect(signIn(origin, acme.author, { client_id })).rejects.toThrow("does not let this app");
  await expect(signIn(origin, acme.author, unlisted.params)).rejects.toThrow(unlisted.client_id);
  for (const tokens of [await connect(redirect_uris[0]), await signIn(origin, acme.author, listed.params)]) {
    expect(await statusWith(tokens.access_token)).toBe(200);
  }
  expect(await signIn(origin, globex.admin, { client_id })).toHaveProperty("access_token");
});

it("holds back a client that can decide or ask, and a wider limit, under dual control", async () => {
  await acme.admin.api("PUT", "/client-policy", { allowed: ["loopback"] });
  await acme.admin.api("PUT", "/dual-control", { enabled: true });
  const service = await addClient({ kind: "service", name: "Alias", roles: ["author"] });
  const held = [
    service,
    await addClient({ kind: "app", name: "Decider", redirectUris: [REDIRECT], trusted: true }),
    (await acme.admin.api("PUT", "/client-policy", { allowed: null })).body,
  ];
  expect(held.map(({ code }) => code)).toEqual(Array(3).fill("approval_required"));
  await acme.reviewer.decide(service.approvalId, "approve");
  const { secret } = (await acme.admin.api("POST", `/approvals/${service.approvalId}/run`)).body;
  expect(secret).toHaveLength(43);
  expect(JSON.stringify(await acme.reviewer.get(`/approvals/${service.approvalId}`))).not.toContain(secret);
});
