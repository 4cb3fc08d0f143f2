import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { expect, it, onTestFinished } from "vitest";
import { Browser } from "../../support/members/browser.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { startProtectedServer } from "../../support/upstreams/protected-server.ts";

const gateway = useGateway();

/** oidc-provider, with open registration, resource indicators, rotating refresh tokens and its own sign-in forms. */
async function startRealIssuer() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(url, {
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ["for this test"] },
    scopes: ["openid", "offline_access", "read", "write"],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: true },
      resourceIndicators: { enabled: true, getResourceServerInfo: () => ({ scope: "read write" }) },
    },
  });
  const issued = [];
  provider.use(async (ctx, next) => {
    await next();
    if (!ctx.body?.access_token) return;
    const { aud, scope } = await provider.AccessToken.find(ctx.body.access_token);
    issued.push([ctx.oidc.params.grant_type, aud, scope]);
    // The form in which the protected server reads a token's scope.
    ctx.body.access_token = `token-${btoa(`${scope} ${issued.length}`)}`;
  });
  server.on("request", provider.callback());
  return { url, issued, provider };
}

it("registers, connects, refreshes, steps up and registers again at oidc-provider", async () => {
  const { admin } = gateway.tenant;
  const issuer = await startRealIssuer();
  const server = await startProtectedServer(issuer);
  const settings = { kind: "mcp", url: server.url, credential: { type: "oauth" }, effects: { "*": "write" } };
  const { credential } = (await admin.api("PUT", "/providers/crm", settings)).body;
  async function connect() {
    const browser = new Browser();
    let page = await browser.open((await admin.api("POST", "/connections/crm/authorization")).body.url);
    page = await browser.open(page.url, { prompt: "login", login: "member", password: "any" });
    page = await browser.open(page.url, { prompt: "consent" });
    const ended = await admin.api("PUT", "/connections/crm", Object.fromEntries(page.url.searchParams));
    expect([ended.status, page.url.searchParams.get("error")]).toEqual([200, null]);
  }
  const run = async (tool: string) => (await admin.api("POST", `/commands/crm_${tool}`, {})).body.code ?? "ran";
  const afterExpiry = async (tool: string) => {
    await gateway.sql("update tenant.provider_tokens set expires_at = now() where tenant_id = $1");
    return run(tool);
  };

  await connect();
  const { changeDigest: digest } = await admin.get("/providers/crm");
  await admin.api("POST", "/providers/crm/change/acceptance", { digest });
  expect([await run("read"), await afterExpiry("read"), await afterExpiry("read")]).toEqual(["ran", "ran", "ran"]);
  expect(await run("write")).toBe("connection_required");
  await connect();
  expect(await afterExpiry("write")).toBe("ran");
  expect(issuer.issued).toEqual([
    ["authorization_code", server.origin, "read"],
    ["refresh_token", server.origin, "read"],
    ["refresh_token", server.origin, "read"],
    ["authorization_code", server.origin, "read write"],
    ["refresh_token", server.origin, "read write"],
  ]);

  await issuer.provider.Client.adapter.destroy(credential.clientId);
  expect(await afterExpiry("read")).toBe("connection_required");
  await connect();
  expect(await run("read")).toBe("ran");
});
