import { createRemoteJWKSet, jwtVerify } from "jose";
import { describe, expect, it } from "vitest";
import { Browser } from "../support/members/browser.ts";
import { refusalOf, textOf } from "../support/members/hosts.ts";
import { callApi } from "../support/members/person.ts";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { rpcError, said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const { product } = gateway;
const run = (command, input = {}, person = gateway.tenant.author, base?) =>
  person.api("POST", `/commands/${command}`, input, { base });
const onBoth = (command) =>
  Promise.all(Array.from({ length: 10 }, (_, n) => run(command, {}, undefined, product.replicas[n % 2].url)));

/** A service that takes only the token that it issued last, and rotates refresh tokens. */
function tokenRoutes() {
  const state = { issued: 0, valid: "", ended: false };
  const routes = {
    "/token": ({ text }) => {
      const given = new URLSearchParams(text).get("refresh_token");
      if (state.ended || (given && given !== `refresh-${state.issued}`))
        return { status: 400, body: { error: "invalid_grant" } };
      state.valid = `access-token-${++state.issued}`;
      return {
        body: {
          access_token: state.valid,
          token_type: "Bearer",
          expires_in: 3600,
          refresh_token: `refresh-${state.issued}`,
        },
      };
    },
    "/echo": ({ headers }) =>
      headers.authorization === `Bearer ${state.valid}` ? { body: { seen: headers.authorization } } : { status: 401 },
  };
  return { state, routes };
}

describe("a shared credential", () => {
  it("reaches the service with the member's signed identity, and comes back in no answer, log or table", async () => {
    const { admin, author, slug } = gateway.tenant;
    const key = "sk/live+4f9a1c77e2";
    const echo = ({ headers }) => ({ status: 400, body: { headers, [key]: encodeURIComponent(key) } });
    const bank = await gateway.bank(
      "keyed",
      { "/echo": echo },
      { credential: { type: "header", name: "X-Api-Key", value: key } },
    );
    const basic = await gateway.bank(
      "basic",
      { "/echo": echo },
      { credential: { type: "basic", username: "bot", password: key } },
    );
    const tools = {
      say: { description: `Uses ${key}`, run: (_, { headers }) => said(JSON.stringify(headers)) },
      fail: { run: () => Promise.reject(rpcError(-32050, `Bad key ${key}`, { key })) },
    };
    const upstream = await gateway.upstream({ tools });
    await gateway.register("loud", {
      kind: "mcp",
      url: upstream.url,
      effects: { "*": "read" },
      credential: { type: "header", value: `Bearer ${key}` },
    });

    const host = await author.host();
    const error = await host.callTool({ name: "loud_fail" }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: -32050, data: { key: "[secret]" } });
    const seen = [
      ...[await run("keyed_echo"), await run("basic_echo"), await run("loud_say"), await run("loud_fail")].map(
        ({ body }) => body,
      ),
      ...[error.message, await host.listTools(), await admin.get("/providers"), await admin.get("/ledger")],
      ...(await gateway.sql(
        `select p::text from tenant.providers p where tenant_id = $1
        union all select t::text from tenant.provider_texts t where tenant_id = $1`,
      )),
      ...product.replicas.map((replica) => replica.log()),
    ];
    const [{ headers }] = bank.requests;
    expect(headers["x-api-key"]).toBe(key);
    expect(basic.requests[0].headers.authorization).toBe(`Basic ${btoa(`bot:${key}`)}`);
    const identity = headers["countersign-identity"];
    for (const secret of ["4f9a1c77e2", btoa(`bot:${key}`), identity])
      expect(JSON.stringify(seen)).not.toContain(secret);
    expect(JSON.stringify(upstream.received)).not.toContain(await author.hostToken());

    const expected = { issuer: product.origin, audience: `${bank.url}/`, typ: "countersign-identity+jwt" };
    const { payload } = await jwtVerify(identity, createRemoteJWKSet(new URL(`${product.origin}/jwks`)), expected);
    expect(payload).toMatchObject({
      sub: await author.id(),
      email: author.email,
      tenant: slug,
      roles: ["author"],
      exp: payload.iat + 60,
    });
    expect((await callApi(product.origin, identity, "GET", "/me")).status).toBe(401);
  });

  it("stays with its origin: through a redirect, and when the address is changed", async () => {
    const elsewhere = await gateway.service();
    const to = (status, location) => () => ({ status, headers: { location } });
    const credential = { type: "header", name: "X-Api-Key", value: "stays-at-home" };
    const routes = {
      "/echo": to(302, "/moved"),
      "/moved": to(307, `${elsewhere.url}/there`),
      "/payments": to(307, elsewhere.url),
      "/people": to(302, "/people"),
    };
    const bank = await gateway.bank("moving", routes, { credential, effects: { pay: "write" } });
    expect((await run("moving_echo")).body.body).toEqual({ ok: true });
    expect(bank.requestsTo("/moved")[0].headers["x-api-key"]).toBe("stays-at-home");
    expect((await run("moving_pay", { amount: 1 })).body.detail).toContain("a redirect (307)");
    expect((await run("moving_people")).body.detail).toContain("redirected too often");

    const { admin } = gateway.tenant;
    for (const kept of [undefined, { type: "header", name: "X-Api-Key" }]) {
      const moved = await admin.api("PUT", "/providers/moving", {
        kind: "openapi",
        spec: `${elsewhere.url}/spec`,
        baseUrl: elsewhere.url,
        credential: kept,
      });
      expect(moved.body).toMatchObject({ status: 400, field: "credential" });
    }
    expect(
      elsewhere.requests.map(({ path, headers }) => [path, headers["x-api-key"], headers["countersign-identity"]]),
    ).toEqual([["/there", undefined, undefined]]);
  });

  it("does not read an endless answer to its end", async () => {
    const flood = (response, type, chunk) => {
      response.writeHead(200, { "content-type": type });
      const more = () => {
        while (!response.destroyed && response.write(chunk.repeat(65_536)));
      };
      response.on("drain", more);
      more();
    };
    await gateway.bank("endless", { "/echo": (_, response) => flood(response, "application/json", " ") });
    expect((await run("endless_echo")).body).toMatchObject({
      code: "upstream_failed",
      detail: expect.stringContaining("8 MiB"),
    });
    const intercept = (_, response, body) =>
      body?.method === "tools/call" && !flood(response, "text/event-stream", "x");
    const upstream = await gateway.upstream({ tools: { talk: {} }, intercept });
    await gateway.register("chatty", { kind: "mcp", url: upstream.url, effects: { "*": "read" } });
    expect((await run("chatty_talk")).body.code).toBe("upstream_failed");
  });

  it("is renewed once across replicas, and the service's 401 never becomes ours", async () => {
    const { state, routes } = tokenRoutes();
    const service = await gateway.service(routes);
    const credential = {
      type: "client_credentials",
      tokenUrl: `${service.url}/token`,
      clientId: "gateway",
      clientSecret: "client-secret",
    };
    await gateway.register("machine", { kind: "openapi", spec: BANK, baseUrl: service.url, credential });
    for (const issued of [1, 2]) {
      for (const { body } of await onBoth("machine_echo")) expect(body.body).toEqual({ seen: "Bearer [secret]" });
      expect(service.requestsTo("/token")).toHaveLength(issued);
      state.valid = "revoked";
    }
    expect(service.requestsTo("/token")[0].headers.authorization).toBe(`Basic ${btoa("gateway:client-secret")}`);

    routes["/echo"] = () => ({ status: 401, headers: { "www-authenticate": "Bearer" } });
    const refused = await run("machine_echo");
    expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([502, null]);
    expect(refusalOf(await (await gateway.tenant.author.host()).callTool({ name: "machine_echo" })).code).toBe(
      "upstream_failed",
    );
    expect((await gateway.tenant.admin.get("/providers/machine")).health.problem).toContain("refused its credential");
  });
});

describe("a member's own grant", () => {
  const begin = async (person, provider) =>
    new URL((await person.api("POST", `/connections/${provider}/authorization`)).body.url);

  it("is asked for with a link, serves that member alone, and is refreshed once", async () => {
    const { author, admin, slug } = gateway.tenant;
    const { state, routes } = tokenRoutes();
    const service = await gateway.service(routes);
    const credential = {
      type: "oauth",
      authorizationUrl: `${service.url}/authorize`,
      tokenUrl: `${service.url}/token`,
      clientId: "gateway",
    };
    await gateway.register("own", { kind: "openapi", spec: BANK, baseUrl: service.url, credential });
    const connectUrl = `${product.origin}/t/${slug}/connections/own`;
    expect(textOf(await (await author.host()).callTool({ name: "own_echo" }))).toContain(connectUrl);
    expect((await run("own_pay", { amount: 1 })).body.code).toBe("connection_required");

    const { searchParams } = await begin(author, "own");
    expect(Object.fromEntries(searchParams)).toMatchObject({ redirect_uri: connectUrl, code_challenge_method: "S256" });
    const answer = { code: "a-code", state: searchParams.get("state") };
    expect((await admin.api("PUT", "/connections/own", answer)).status).toBe(400);
    expect((await author.api("PUT", "/connections/own", answer)).status).toBe(200);
    expect((await run("own_echo", {}, admin)).body).toMatchObject({ code: "connection_required", connectUrl });

    await product.sql("update tenant.provider_tokens set expires_at = now() where holder = $1", [await author.id()]);
    for (const { status } of await onBoth("own_echo")) expect(status).toBe(200);
    expect(service.requestsTo("/token").map(({ text }) => new URLSearchParams(text).get("grant_type"))).toEqual([
      "authorization_code",
      "refresh_token",
    ]);

    Object.assign(state, { valid: "revoked", ended: true });
    expect((await run("own_echo")).body.code).toBe("connection_required");
    expect((await author.get("/connections")).items).toEqual([{ provider: "own", connected: false, usable: true }]);
  });

  it("needs only the URL of an MCP server that has its own authorization server", async () => {
    const { admin } = gateway.tenant;
    const other = await product.tenant({ documents: false, cast: {} });
    const added = await gateway.register("partner", {
      kind: "mcp",
      url: other.admin.mcpUrl(),
      credential: { type: "oauth" },
    });
    expect(added).toMatchObject({ commandCount: 0, credential: { issuer: product.origin } });

    const { searchParams } = await new Browser().authorize(await begin(admin, "partner"), other.admin);
    expect((await admin.api("PUT", "/connections/partner", Object.fromEntries(searchParams))).status).toBe(200);
    const { digest } = await admin.get("/providers/partner/change");
    await admin.api("POST", "/providers/partner/change/acceptance", { digest });
    await admin.api("PATCH", "/providers/partner", { effects: { find_resources: "read" } });
    expect((await run("partner_find_resources", {}, admin)).body.structuredContent.resources[0].uri).toMatch(
      /^compliance:/,
    );
  });
});
