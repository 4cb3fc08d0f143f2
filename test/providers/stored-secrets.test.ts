import { describe, expect, it, vi } from "vitest";
import { BANK, useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const credential = { type: "header", name: "X-Api-Key", value: "kept-in-store" };

/** A tenant of its own, with one provider, under dual control. */
async function controlled(registration) {
  const tenant = await gateway.product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  await gateway.register("shop", { credential, ...registration }, tenant.admin);
  await tenant.admin.api("PUT", "/dual-control", { enabled: true });
  return { ...tenant, save: async (changes) => (await tenant.admin.api("PUT", "/providers/shop", changes)).body };
}

describe("a stored secret", () => {
  it("reaches an MCP server's new path or query only once that is approved, and then reads it", async () => {
    const paths = [];
    const upstream = await gateway.upstream({ tools: { look: {} }, intercept: ({ url }) => void paths.push(url) });
    const { admin, reviewer, save } = await controlled({ kind: "mcp", url: upstream.url });
    expect((await save({ kind: "mcp", url: `${upstream.url}?refund=7` })).code).toBe("approval_required");
    expect((await save({ kind: "openapi", spec: `${upstream.url}/spec` })).code).toBe("conflict");
    const { approvalId } = await save({ kind: "mcp", url: `${upstream.url}/v2` });
    expect(new Set(paths)).toEqual(new Set(["/mcp"]));
    const { request } = await reviewer.get(`/approvals/${approvalId}`);
    expect(request.subject.definitionsNotRead).toContain("have not been read");

    upstream.tools.added = {};
    await reviewer.decide(approvalId, "approve");
    expect((await admin.api("POST", `/approvals/${approvalId}/run`)).status).toBe(200);
    await vi.waitUntil(async () => (await admin.get("/providers/shop")).changeDigest, { timeout: 20_000 });
    expect(new Set(paths)).toEqual(new Set(["/mcp", "/mcp/v2"]));
    expect(upstream.received.at(-1).headers["x-api-key"]).toBe(credential.value);
  });

  it("is not sent to a new spec URL, nor is a token got with it, nor to the base URL as another kind", async () => {
    const token = () => ({ body: { access_token: "got-with-it", token_type: "Bearer" } });
    const service = await gateway.service({ "/spec": () => ({ body: BANK }), "/token": token });
    const client = { type: "client_credentials", tokenUrl: `${service.url}/token`, clientId: "gateway" };
    const source = { kind: "openapi", spec: `${service.url}/spec`, baseUrl: service.url };
    for (const used of [credential, { ...client, clientSecret: "client-secret" }]) {
      const { save } = await controlled({ ...source, credential: used });
      const before = service.requests.length;
      for (const path of ["/orders/7/refund", "/spec?delete=1"])
        expect((await save({ kind: "openapi", spec: service.url + path })).code).toBe("approval_required");
      expect((await save({ kind: "mcp", url: service.url })).code).toBe("conflict");
      const elsewhere = { ...client, tokenUrl: `${service.url}/orders/7/refund` };
      expect((await save({ kind: "openapi", credential: elsewhere })).field).toBe("credential");
      expect(service.requests.slice(before)).toEqual([]);
    }
  });

  it("need not be given again to move a provider, whose answer says what was found there", async () => {
    const moved = { ...BANK, paths: { ...BANK.paths, "/new": { get: {} } } };
    const service = await gateway.service({ "/spec": () => ({ body: BANK }), "/v2/spec": () => ({ body: moved }) });
    await gateway.register("bank", { kind: "openapi", spec: `${service.url}/spec`, baseUrl: service.url, credential });
    const saved = await gateway.register("bank", { kind: "openapi", spec: `${service.url}/v2/spec` });
    expect(saved).toMatchObject({ changeDigest: expect.any(String), health: { ok: true } });
    expect(service.requestsTo("/v2/spec")[0].headers["x-api-key"]).toBe(credential.value);
  });
});

describe("a server that each member uses with their own account", () => {
  /** The admin connects, accepts its tools and disconnects. The author stays, and may see fewer tools. */
  async function abandoned(name) {
    const { admin, author } = gateway.tenant;
    const token = ({ text }) => ({
      body: { access_token: `token-of-${new URLSearchParams(text).get("code")}`, token_type: "Bearer" },
    });
    const issuer = await gateway.service({ "/token": token });
    const tools = { send: "Sends.", audit: "Audits." };
    const hidden = new Set();
    const upstream = await gateway.upstream({
      tools: { send: { run: () => said("sent") } },
      methods: {
        "tools/list": (_, { headers }) => ({
          tools: Object.entries(tools)
            .filter(([tool]) => headers.authorization.endsWith("admin") || !hidden.has(tool))
            .map(([name, description]) => ({ name, description, inputSchema: { type: "object" } })),
        }),
      },
    });
    const oauth = { type: "oauth", authorizationUrl: issuer.url, tokenUrl: `${issuer.url}/token`, clientId: "gateway" };
    await gateway.register(name, { kind: "mcp", url: upstream.url, credential: oauth });
    for (const [code, person] of Object.entries({ admin, author })) {
      const { url } = (await person.api("POST", `/connections/${name}/authorization`)).body;
      await person.api("PUT", `/connections/${name}`, { code, state: new URL(url).searchParams.get("state") });
    }
    const { digest } = await admin.get(`/providers/${name}/change`);
    await admin.api("POST", `/providers/${name}/change/acceptance`, { digest });
    await admin.api("DELETE", `/connections/${name}`);
    const heldBack = async () => {
      expect((await admin.api("POST", `/providers/${name}/check`)).body.health.ok).toBe(true);
      const { items } = await admin.get(`/providers/${name}/commands`);
      return items.filter((one) => one.heldBack).map(({ key }) => key);
    };
    const send = async () => (await author.api("POST", `/commands/${name}_send`, {})).body;
    return { upstream, tools, hidden, heldBack, send };
  }

  it("runs an approved call on the caller's account alone, whose narrower view holds nothing back", async () => {
    const { upstream, hidden, heldBack, send } = await abandoned("mail");
    await gateway.approved("mail_send", {});
    hidden.add("audit").add("send");
    expect((await send()).code).toBe("definition_changed");
    expect(await heldBack()).toEqual([]);
    hidden.delete("send");
    expect(await send()).toMatchObject(said("sent"));
    expect(upstream.calls("send").map(({ headers }) => headers.authorization)).toEqual(["Bearer token-of-author"]);
  });

  it("is still watched for changes when the admin who read it has disconnected", async () => {
    const { upstream, tools, heldBack, send } = await abandoned("post");
    const id = await gateway.approved("post_send", {});
    tools.audit = "Erases.";
    expect(await heldBack()).toEqual(["audit"]);
    tools.send = "Sends to everybody.";
    expect((await send()).code).toBe("definition_changed");
    expect([(await gateway.tenant.author.get(`/approvals/${id}`)).state, upstream.calls("send")]).toEqual(["void", []]);
  });
});
