import { Client, CrossAppAccessProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Directory } from "../../support/members/directory.ts";
import { claimsOf, postForm, register } from "../../support/members/oauth.ts";
import { callApi } from "../../support/members/person.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { activate, DOMAIN, signInThrough, startProvider } from "../../support/upstreams/identity-provider.ts";

const gateway = useGateway();
const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
let admin;
let idp;
let origin: string;
let scim: Directory;

const enter = (account: string) => signInThrough(origin, gateway.tenant.slug, account);
const membersOf = async (name: string) => (await admin.get(`/groups/${name}`)).members;

beforeAll(async () => {
  ({ admin } = gateway.tenant);
  ({ origin } = gateway.product);
  await Promise.all(["api", "api approvals:decide"].map((scope) => gateway.tenant.reviewer.apiToken(scope)));
  idp = await startProvider("generic", origin);
  await activate(admin, idp.settings(), idp.add("boss", ["admins"]));
  scim = await Directory.of(admin);
});
afterAll(() => idp.stop());

describe("a provisioned person", () => {
  it("is claimed by the subject that the directory named, and not by their address", async () => {
    const id = await scim.addUser(`ada@${DOMAIN}`, { externalId: "ada" });
    await scim.addGroup("finance", [id]);
    expect((await enter(idp.add("eve", ["authors"], { email: `ada@${DOMAIN}` }))).html).toContain("another account");
    expect((await enter(idp.add("ada", ["authors"]))).me).toMatchObject({ id, roles: ["author"] });
    await scim.patch(`/Users/${id}`, { op: "replace", path: "externalId", value: "eve" });
    expect((await enter("eve")).html).toContain("signs in another way");
  });

  it("cannot take over a member who has a password", async () => {
    const { reviewer } = gateway.tenant;
    await scim.addUser(reviewer.email, { externalId: "mal" });
    expect((await enter(idp.add("mal", ["authors"], { email: reviewer.email }))).me).toBeUndefined();
  });

  it("needs no address from SCIM, stays out while deactivated, and comes back as a new member", async () => {
    const id = await scim.addUser("bo", { externalId: "bo", emails: [] });
    await scim.addGroup("sales", [id]);
    const first = await enter(idp.add("bo", ["authors", "reviewers"]));
    expect(await membersOf("sales")).toEqual([first.me.id]);
    await scim.setActive(id, false);
    expect((await first.api("GET", "/me")).status).toBe(401);
    expect((await enter("bo")).html).toContain("deactivated");
    await scim.setActive(id, true);
    const { me } = await enter(idp.add("bo", ["authors"]));
    expect([me.roles, await membersOf("sales")]).toEqual([["author"], [me.id]]);
    expect(me.id).not.toBe(first.me.id);
  });
});

describe("an identity assertion", () => {
  let app;
  const assertion = (claims = {}, header = {}) =>
    idp.assert({ sub: "ada", aud: origin, client_id: app.id, resource: admin.mcpUrl(), ...claims }, header);
  const exchange = async (jwt, form = {}) =>
    (
      await postForm(`${origin}/token`, {
        grant_type: JWT_BEARER,
        assertion: await jwt,
        client_id: app.id,
        client_secret: app.secret,
        ...form,
      })
    ).body;

  beforeAll(async () => {
    const client = {
      kind: "app",
      name: "Host",
      redirectUris: ["https://host.example/cb"],
      confidential: true,
      trusted: true,
    };
    app = (await admin.api("POST", "/clients", client)).body;
  });

  it("connects the SDK's client, which finds the grant in the metadata", async () => {
    const metadata = await (await fetch(`${origin}/.well-known/oauth-authorization-server`)).json();
    expect(metadata.grant_types_supported).toContain(JWT_BEARER);
    expect(metadata.authorization_grant_profiles_supported).toEqual(["urn:ietf:params:oauth:grant-profile:id-jag"]);
    const authProvider = new CrossAppAccessProvider({
      ...{ clientId: app.id, clientSecret: app.secret, expectedIssuer: origin },
      assertion: ({ authorizationServerUrl: aud, resourceUrl: resource, scope }) => assertion({ aud, resource, scope }),
    });
    const client = new Client({ name: "host", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(new URL(admin.mcpUrl()), { authProvider }));
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("assemble_compliance_pack");
    await client.close();
  });

  it("works once, and gives even a trusted app of an admin's no token for the API", async () => {
    const jwt = assertion({ sub: "boss", scope: "mcp api approvals:decide" });
    const tokens = await exchange(jwt, { scope: "api approvals:decide" });
    expect(claimsOf(tokens.access_token)).toMatchObject({ aud: admin.mcpUrl(), scope: "mcp" });
    expect(tokens).not.toHaveProperty("refresh_token");
    expect((await callApi(origin, tokens.access_token, "GET", "/me")).status).toBe(401);
    expect((await exchange(jwt)).error_description).toContain("has been used");
    expect((await exchange(assertion({ resource: `${origin}/api` }))).error).toBe("invalid_target");
    expect((await exchange(assertion(), { resource: `${origin}/mcp` })).error).toBe("invalid_target");
    expect((await exchange(assertion({ scope: "other" }))).error).toBe("invalid_scope");
  });

  it("is refused unless every claim holds", async () => {
    const now = Math.floor(Date.now() / 1000);
    const faulty = {
      typ: await assertion({}, { typ: "JWT" }),
      iss: await assertion({ iss: `${idp.issuer}/other` }),
      aud: await assertion({ aud: "countersign" }),
      audiences: await assertion({ aud: [origin, "https://other.example"] }),
      client: await assertion({ client_id: "other" }),
      expired: await assertion({ iat: now - 1_200, exp: now - 900 }),
      lasting: await assertion({ exp: now + 86_400 }),
      jti: await assertion({ jti: undefined }),
      stranger: await assertion({ sub: "nobody", email: `ada@${DOMAIN}`, groups: ["authors"] }),
      signature: `${(await assertion()).replace(/[^.]*$/, "")}${(await assertion()).split(".")[2]}`,
    };
    for (const [fault, jwt] of Object.entries(faulty)) expect((await exchange(jwt)).error, fault).toBe("invalid_grant");
  });

  it("does not take a missing groups claim for no groups, though a default role would let anyone in", async () => {
    await activate(admin, { ...idp.settings(), defaultRoles: ["auditor"] }, "boss");
    const newcomer = (sub: string, more = {}) => exchange(assertion({ sub, email: `${sub}@${DOMAIN}`, ...more }));
    expect(await newcomer("fay")).toHaveProperty("access_token");
    await gateway.sql(
      "update tenant.outside_identities set access_until = now() where tenant_id = $1 and subject = 'bo'",
    );
    expect((await newcomer("bo")).error_description).toContain("in a browser");
    await admin.api("PUT", "/groups/outsiders", { identityProviderGroup: "contractors" });
    expect((await newcomer("gus")).error_description).toContain("in a browser");
    expect(await newcomer("gus", { groups: ["contractors"] })).toHaveProperty("access_token");
    expect(await membersOf("outsiders")).toHaveLength(1);
    await activate(admin, idp.settings(), "boss");
  });

  it("signs a newcomer in if it lists their groups, and obeys the limit on hosts", async () => {
    const { client_id } = await register(origin, { grant_types: [JWT_BEARER], redirect_uris: [] });
    const about = { client_id, sub: "cy", email: `cy@${DOMAIN}` };
    const ask = (more = {}) => exchange(assertion({ ...about, ...more }), { client_id, client_secret: "" });
    expect((await ask()).error_description).toContain("in a browser");
    expect(await ask({ groups: ["authors"] })).toHaveProperty("access_token");
    await admin.api("PUT", "/client-policy", { allowed: [] });
    expect((await ask()).error_description).toContain("does not let this app connect");
  });
});

it("fills a team from the identity provider's group, and under dual control only after an approval", async () => {
  const { reviewer } = gateway.tenant;
  expect((await admin.api("PUT", "/groups/ops", { identityProviderGroup: "on-call" })).status).toBe(200);
  const di = await enter(idp.add("di", ["authors", "on-call"]));
  expect(await membersOf("ops")).toEqual([di.me.id]);
  expect((await admin.api("PUT", "/groups/ops", { members: [] })).status).toBe(409);

  idp.add("di", ["authors"]);
  await gateway.sql("update tenant.outside_identities set check_at = now() where tenant_id = $1 and subject = 'di'");
  await gateway.product.sql("update graphile_worker._private_jobs set run_at = now() where payload->>'id' = $1", [
    di.me.id,
  ]);
  await gateway.product.sql(`notify "jobs:insert", '{"count":1}'`);
  await expect.poll(() => membersOf("ops")).toEqual([]);

  await gateway.bank("bank");
  await admin.api("PUT", "/providers/bank/policy", {
    rules: [{ name: "any", who: "size(member.groups) > 0", access: "allow" }],
  });
  expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
  expect((await admin.api("PUT", "/groups/ops", { identityProviderGroup: "none" })).body.code).toBe(
    "approval_required",
  );
  await enter(idp.add("di", ["authors", "on-call"]));
  const { members, waiting } = await admin.get("/groups/ops");
  expect(members).toEqual([]);
  await reviewer.decide(waiting.approvalId, "approve");
  await expect.poll(() => membersOf("ops")).toEqual([di.me.id]);
});
