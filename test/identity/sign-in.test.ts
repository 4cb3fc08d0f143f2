import { beforeAll, describe, expect, it } from "vitest";
import { Browser } from "../support/members/browser.ts";
import { modernRequest, post } from "../support/members/hosts.ts";
import { authorization, claimsOf, postForm, register, signIn } from "../support/members/oauth.ts";
import { runCli } from "../support/product/cli.ts";
import { useOwnProduct } from "../support/product/product.ts";

const product = useOwnProduct({ replicas: 2 });
let acme;
let globex;
let origin;
let client_id;
let resource;

beforeAll(async () => {
  [acme, globex] = await Promise.all([
    product.tenant({ documents: false }),
    product.tenant({ documents: false, cast: {} }),
  ]);
  ({ origin } = product);
  ({ client_id } = await register(origin));
  resource = acme.author.mcpUrl();
});

const statusAt = async (url, token) => (await post(url, token, modernRequest("tools/list"))).status;
const statusEverywhere = (token) =>
  Promise.all(product.replicas.map(({ url }) => statusAt(acme.author.mcpUrl(url), token)));
const refresh = (refresh_token, extra = {}, at = origin) =>
  postForm(`${at}/token`, { grant_type: "refresh_token", client_id, refresh_token, ...extra });
const getJson = async (url) => (await fetch(url)).json();

describe("discovery", () => {
  it.each(["GET", "HEAD", "POST", "DELETE"])(
    "%s with no token gets 401 and the way on, before any other fault",
    async (method) => {
      const response = await fetch(resource, { method, headers: { accept: "image/png", "content-type": "text/xml" } });
      expect(response.status).toBe(401);
      const [, metadata] = /resource_metadata="([^"]+)"/.exec(response.headers.get("www-authenticate"));
      expect(await getJson(metadata)).toMatchObject({ resource, authorization_servers: [origin] });
    },
  );

  it("names the URL that the user typed", async () => {
    for (const typed of [`${resource}/`, `${origin}/mcp`, resource.replace("127.0.0.1", "localhost")]) {
      const challenge = (await fetch(typed, { redirect: "manual" })).headers.get("www-authenticate");
      expect((await getJson(/resource_metadata="([^"]+)"/.exec(challenge)[1])).resource).toBe(typed);
      const { access_token } = await signIn(origin, acme.author, { client_id, resource: typed });
      expect(await statusAt(`${typed}?from=host`, access_token)).toBe(200);
    }
    expect((await getJson(`${origin}/.well-known/oauth-protected-resource`)).resource).toBe(`${origin}/mcp`);
  });

  it.each(["oauth-authorization-server", "openid-configuration"])(
    "serves %s, the same from every replica",
    async (name) => {
      expect(await getJson(`${product.replicas[1].url}/.well-known/${name}`)).toMatchObject({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        revocation_endpoint: `${origin}/revoke`,
        jwks_uri: `${origin}/jwks`,
        code_challenge_methods_supported: ["S256"],
        authorization_response_iss_parameter_supported: true,
      });
    },
  );

  it("publishes no private key, and answers an unknown well-known address with 404", async () => {
    expect((await getJson(`${origin}/jwks`)).keys.map((key) => [key.alg, key.d])).toEqual([["ES256", undefined]]);
    for (const path of ["nothing", "oauth-protected-resource/nothing", "oauth-authorization-server/t/x/mcp"]) {
      const response = await fetch(`${origin}/.well-known/${path}`, { headers: { accept: "text/html" } });
      expect([response.status, response.headers.get("content-type")]).toEqual([404, expect.stringContaining("json")]);
    }
  });

  it("lets a browser host preflight, and read the challenge", async () => {
    const headers = {
      origin: "http://localhost:6274",
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    };
    for (const url of [resource, `${origin}/token`, `${origin}/register`]) {
      const preflight = await fetch(url, { method: "OPTIONS", headers });
      expect([preflight.status, preflight.headers.get("access-control-allow-origin")]).toEqual([204, "*"]);
      expect(preflight.headers.get("access-control-allow-headers")).toContain("authorization");
    }
    const refused = await fetch(resource, { method: "POST", headers: { origin: headers.origin } });
    expect(refused.headers.get("access-control-expose-headers")).toMatch(/WWW-Authenticate.*Mcp-Session-Id/);
  });
});

describe("registration", () => {
  it("takes mixed redirects, any loopback port, and drops what it does not know", async () => {
    const redirect_uris = [
      "cursor://anysphere.cursor-mcp/oauth/callback",
      "https://host.example/callback",
      "http://localhost:1/callback",
    ];
    const client = await register(origin, {
      redirect_uris,
      grant_types: ["authorization_code", "magic"],
      scope: "mcp unknown",
      logo_uri: "",
    });
    expect(client).toMatchObject({ status: 201, application_type: "native" });
    for (const redirect_uri of [...redirect_uris, "http://localhost:54321/callback"]) {
      expect(await signIn(origin, acme.author, { client_id: client.client_id, resource, redirect_uri })).toHaveProperty(
        "refresh_token",
      );
    }
  });

  it.each([[["javascript:alert(1)"]], [["http://host.example/callback"]], [[]], ["text"], [[{ toString: 1 }]]])(
    "refuses the redirects %j",
    async (redirect_uris) => {
      expect(await register(origin, { redirect_uris })).toMatchObject({
        status: 400,
        error_description: expect.stringContaining("redirect_uris"),
      });
    },
  );

  it("shows a client's name as text, with where the access will go", async () => {
    const redirect_uri = "https://host.example/callback";
    const client = await register(origin, { client_name: "<script>x</script>\u202e", redirect_uris: [redirect_uri] });
    const browser = new Browser();
    const form = await browser.open(authorization(origin, { client_id: client.client_id, resource, redirect_uri }).url);
    const consent = await browser.open(form.url, { email: acme.author.email, password: acme.author.password });
    expect(consent.html).toContain("&#60;script&#62;x");
    expect(consent.html).toContain("<strong>host.example</strong>");
    expect(consent.html).not.toMatch(/<script>|\u202e/);
    expect((await browser.open(consent.url, { action: "deny" })).url.searchParams.get("error")).toBe("access_denied");
  });
});

describe("authorization", () => {
  it.each([
    {},
    { scope: "" },
    { scope: "claudeai read:all" },
    { scope: "openid offline_access", nonce: "n", prompt: "consent" },
  ])("grants the default scope and a refresh token for %j", async (params) => {
    const tokens = await signIn(origin, acme.author, { client_id, resource, ...params });
    expect(claimsOf(tokens.access_token)).toMatchObject({ aud: resource, scope: "mcp" });
    expect((await refresh(tokens.refresh_token, { resource: `${resource}/`, scope: "claudeai" })).status).toBe(200);
  });

  it("finds the tenant of a host that names none, and keeps its token out of other tenants and the API", async () => {
    const { url, exchange } = authorization(origin, { client_id });
    const callback = await new Browser().authorize(url, {
      ...acme.author,
      email: ` ${acme.author.email.toUpperCase()}`,
    });
    expect(callback.searchParams.get("iss")).toBe(origin);
    const { access_token } = (await exchange(callback, { resource })).body;
    const statuses = await Promise.all(
      [`${origin}/mcp`, resource, globex.admin.mcpUrl()].map((at) => statusAt(at, access_token)),
    );
    expect(statuses).toEqual([200, 200, 401]);
    expect((await fetch(`${origin}/api/v1/me`, { headers: { authorization: `Bearer ${access_token}` } })).status).toBe(
      401,
    );
    expect(await statusAt(resource, await acme.author.apiToken())).toBe(401);
  });

  it("asks which organisation when one address and password fit two", async () => {
    const person = { email: "shared@example.com", password: "one password for both" };
    for (const { admin, slug } of [acme, globex]) {
      const { body } = await admin.api("POST", "/invitations", { email: person.email, roles: ["auditor"] });
      await product.join(slug, person.email, body.url, person);
    }
    const { url, exchange } = authorization(origin, { client_id });
    await expect(new Browser().authorize(url, person)).rejects.toThrow("several organisations");
    const { body } = await exchange(await new Browser().authorize(url, person, { tenant: globex.slug }));
    expect(claimsOf(body.access_token).tenant_id).toBe(globex.id);
  });

  it("gives a session in one tenant nothing in another, and keeps the first grant alive", async () => {
    const browser = new Browser();
    const first = await signIn(origin, acme.author, { client_id, resource }, browser);
    const other = { client_id, resource: globex.admin.mcpUrl() };
    await expect(signIn(origin, acme.author, other, browser)).rejects.toThrow("do not match");
    expect(claimsOf((await signIn(origin, globex.admin, other, browser)).access_token).tenant_id).toBe(globex.id);
    expect((await refresh(first.refresh_token)).status).toBe(200);
  });

  it("refuses a foreign resource, an unknown tenant and a request without PKCE", async () => {
    for (const wrong of ["https://elsewhere.example/mcp", `${origin}/t/nobody/mcp`]) {
      await expect(signIn(origin, acme.author, { client_id, resource: wrong })).rejects.toThrow("invalid_target");
    }
    await expect(
      signIn(origin, acme.author, { client_id, resource, code_challenge: "", code_challenge_method: "" }),
    ).rejects.toThrow("PKCE");
  });

  it("spends a code once, across replicas, and only with its verifier", async () => {
    const { url, exchange } = authorization(origin, { client_id, resource });
    const callback = await new Browser().authorize(url, acme.author);
    expect((await exchange(callback, { code_verifier: "x".repeat(43) })).body.error).toBe("invalid_grant");
    const answers = await Promise.all([0, 1, 0, 1].map((index) => exchange(callback, {}, product.replicas[index].url)));
    expect(answers.filter(({ status }) => status === 200).length).toBeLessThanOrEqual(1);
    expect((await exchange(callback)).body.error).toBe("invalid_grant");
  });

  it("refuses a token that was tampered with or is unsigned", async () => {
    const [header, , signature] = (await acme.author.hostToken()).split(".");
    const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
    const claims = encode({ ...claimsOf(await acme.admin.hostToken()), jti: "changed" });
    for (const token of [
      `${header}.${claims}.${signature}`,
      `${encode({ alg: "none", typ: "at+jwt" })}.${claims}.`,
      "nonsense",
    ]) {
      expect(await statusAt(resource, token)).toBe(401);
    }
  });
});

describe("the end of access", () => {
  it("rotates refresh tokens with a grace period, after which reuse ends the grant", async () => {
    const first = await signIn(origin, acme.author, { client_id, resource });
    const { body: second } = await refresh(first.refresh_token);
    expect(second.refresh_token).not.toBe(first.refresh_token);
    expect((await refresh(first.refresh_token, {}, product.replicas[1].url)).status).toBe(200);
    expect(await statusEverywhere(second.access_token)).toEqual([200, 200]);

    await product.sql("update directory.oauth_artefacts set consumed_at = consumed_at - interval '11 minutes'");
    expect((await refresh(first.refresh_token)).body.error).toBe("invalid_grant");
    expect((await refresh(second.refresh_token)).body.error).toBe("invalid_grant");
    expect(await statusEverywhere(second.access_token)).toEqual([401, 401]);
  });

  const endings = {
    "revoking the refresh token": ({ refresh_token }) =>
      postForm(`${origin}/revoke`, { client_id, token: refresh_token }),
    "revoking the access token": ({ access_token }) => postForm(`${origin}/revoke`, { client_id, token: access_token }),
    "an admin revoking the grant": ({ access_token }) =>
      acme.admin.api("DELETE", `/grants/${claimsOf(access_token).grant_id}`),
    "removing the member": async (_tokens, member) => acme.admin.api("DELETE", `/members/${await member.id()}`),
  };

  it.each(Object.keys(endings))("%s stops the next request on every replica", async (ending) => {
    const member = await acme.add(ending.replaceAll(" ", "-"), ["author"]);
    const tokens = await signIn(origin, member, { client_id, resource });
    expect(await statusEverywhere(tokens.access_token)).toEqual([200, 200]);
    expect((await endings[ending](tokens, member)).status).toBeLessThan(300);
    expect(await statusEverywhere(tokens.access_token)).toEqual([401, 401]);
    expect((await refresh(tokens.refresh_token)).body.error).toBe("invalid_grant");
  });

  it("lets neither another client nor another member revoke a grant", async () => {
    const { access_token } = await signIn(origin, acme.author, { client_id, resource });
    await postForm(`${origin}/revoke`, { client_id: "countersign-cli", token: access_token });
    expect((await acme.reviewer.api("DELETE", `/grants/${claimsOf(access_token).grant_id}`)).status).toBe(404);
    expect(await statusAt(resource, access_token)).toBe(200);
  });

  it("gives a removed member's browser nothing", async () => {
    const member = await acme.add("browsing", ["author"]);
    const browser = new Browser();
    await signIn(origin, member, { client_id, resource }, browser);
    await acme.admin.api("DELETE", `/members/${await member.id()}`);
    await expect(signIn(origin, member, { client_id, resource }, browser)).rejects.toThrow("do not match");
  });

  it("keeps the last admin", async () => {
    const path = `/members/${await globex.admin.id()}`;
    expect((await globex.admin.api("DELETE", path)).body.detail).toContain("only admin");
    expect((await globex.admin.api("PUT", `${path}/roles`, { roles: ["author"] })).status).toBe(409);
  });
});

describe("local accounts", () => {
  it("an invitation works once, refuses a short password and keeps what was typed", async () => {
    const { body } = await acme.admin.api("POST", "/invitations", { email: "New@Example.com", roles: ["reviewer"] });
    const short = await new Browser().open(body.url, { name: "A Name", password: "short" });
    expect(short).toMatchObject({
      status: 400,
      html: expect.stringMatching(/value="A Name".*Password: use at least 12/s),
    });
    expect(await (await product.join(acme.slug, "new@example.com", body.url)).get("/me")).toMatchObject({
      roles: ["reviewer"],
    });
    expect((await new Browser().open(body.url, { name: "Again", password: "a long enough one" })).status).toBe(404);
    expect((await acme.author.api("POST", "/invitations", { email: "x@example.com", roles: ["admin"] })).status).toBe(
      403,
    );
  });

  it("an invitation falls with the admin who sent it", async () => {
    const admin = await acme.add("brief-admin", ["admin"]);
    const { body } = await admin.api("POST", "/invitations", { email: "spare@example.com", roles: ["admin"] });
    await acme.admin.api("DELETE", `/members/${await admin.id()}`);
    expect((await new Browser().open(body.url)).status).toBe(404);
  });

  it("throttles guesses, even with the right password, and only for that account", async () => {
    const member = await acme.add("guessed", ["author"]);
    const browser = new Browser();
    const { url } = await browser.open(authorization(origin, { client_id, resource }).url);
    const guesses = await Promise.all(
      Array.from({ length: 14 }, () => browser.open(url, { email: member.email, password: "wrong" })),
    );
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), ...Array(4).fill(429)]);
    const blocked = await browser.open(url, { email: member.email, password: member.password });
    expect([blocked.status, Number(blocked.headers.get("retry-after")) > 0]).toEqual([429, true]);
    expect(await signIn(origin, acme.author, { client_id, resource })).toHaveProperty("access_token");
  });

  it("takes a new password at once after ten wrong guesses, and throttles guesses at that one too", async () => {
    const member = await acme.add("locked", ["author"]);
    const reset = `/members/${await member.id()}/reset`;
    await product.sql("update tenant.members set joined_at = now() - interval '1 day' where email = $1", [
      member.email,
    ]);
    async function attempts(password: string, length = 1) {
      const browser = new Browser();
      const { url } = await browser.open(authorization(origin, { client_id, resource }).url);
      const pages = await Promise.all(
        Array.from({ length }, () => browser.open(url, { email: member.email, password })),
      );
      return pages.map(({ status }) => status).sort();
    }
    await attempts("wrong", 10);
    expect(await attempts(member.password)).toEqual([429]);
    await new Browser().open((await acme.admin.api("POST", reset)).body.url, { password: "a new long password" });
    expect(await attempts("a new long password")).toEqual([200]);
    expect(await attempts("wrong", 11)).toEqual([...Array(10).fill(401), 429]);
  });

  it("does not let a reset in one tenant renew the guesses at that address in another", async () => {
    const member = await acme.add("shared-address", ["author"]);
    await product.sql("update tenant.members set joined_at = now() - interval '1 day' where email = $1", [
      member.email,
    ]);
    const other = await product.tenant({ documents: false, cast: {} });
    const { body } = await other.admin.api("POST", "/invitations", { email: member.email, roles: ["author"] });
    const namesake = await product.join(other.slug, member.email, body.url);
    const reset = `/members/${await namesake.id()}/reset`;
    const browser = new Browser();
    const { url } = await browser.open(authorization(origin, { client_id }).url);
    const guess = (password: string) => browser.open(url, { email: member.email, password });
    await Promise.all(Array.from({ length: 10 }, () => guess("wrong")));
    await new Browser().open((await other.admin.api("POST", reset)).body.url, { password: "a new long password" });
    expect((await guess(member.password)).status).toBe(401);
  });

  it("refuses a form sent from another site", async () => {
    const response = await fetch(`${origin}/sign-out`, {
      method: "POST",
      headers: { origin: "https://elsewhere.example" },
    });
    expect(response.status).toBe(403);
  });

  it("keeps no password or token in the database or the logs", async () => {
    const { body } = await acme.admin.api("POST", "/invitations", {
      email: "secretive@example.com",
      roles: ["author"],
    });
    const member = await product.join(acme.slug, "secretive@example.com", body.url);
    const tokens = await signIn(origin, member, { client_id, resource });
    const tables = [
      "directory.oauth_artefacts",
      "directory.keys",
      "tenant.members",
      "tenant.invitations",
      "tenant.ledger",
    ];
    const stored = JSON.stringify(await Promise.all(tables.map((table) => product.sql(`select * from ${table}`))));
    expect(stored).toContain("$argon2id$");
    for (const secret of [member.password, tokens.access_token, tokens.refresh_token, body.url.split("/").at(-1)]) {
      expect(stored + product.replicas[0].log()).not.toContain(secret);
    }
  });

  it("an operator cannot make a tenant twice, and can invite another admin", async () => {
    const twice = await runCli(["tenants", "create", acme.slug, "--admin", "a@example.com"], product.env);
    expect(twice).toMatchObject({ code: 1, stderr: expect.stringContaining("already a tenant") });
    const { stdout } = await runCli(["tenants", "invite", acme.slug, "rescue@example.com", "--json"], product.env);
    const admin = await product.join(acme.slug, "rescue@example.com", JSON.parse(stdout).invitationUrl);
    expect((await admin.get("/me")).roles).toEqual(["admin"]);
  });
});
