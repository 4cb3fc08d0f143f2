import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { Browser } from "../support/members/browser.ts";
import { authorization, claimsOf, postForm, register, signIn } from "../support/members/oauth.ts";
import { Authenticator } from "../support/members/passkey.ts";
import { runCli } from "../support/product/cli.ts";
import { useProduct } from "../support/product/product.ts";
import {
  activate,
  DIRECTORY,
  DOMAIN,
  MAPPINGS,
  signInThrough,
  startProvider,
  testAs,
  throughProvider,
} from "../support/upstreams/identity-provider.ts";

const product = useProduct();
const DECIDE = { scope: "api approvals:decide" };
const PASSWORDS = "/identity-provider/passwords";

let tenant;
let idp;
const enter = (account: string, options = {}) => signInThrough(product.origin, tenant.slug, account, options);
const statusOf = async (member) => (await member.api("GET", "/me")).status;
const save = (settings) => tenant.admin.api("POST", "/identity-provider/candidates", settings);
const linkOf = async ({ me }) =>
  (await product.sql("select * from tenant.outside_identities where member_id = $1", [me.id]))[0];

/** Lets time pass for one member, and waits until the check that falls due has finished. */
async function elapse(interval: string, { me }) {
  await product.sql(
    `update tenant.outside_identities set check_at = check_at - $2::interval, access_until = access_until - $2::interval
    where member_id = $1`,
    [me.id, interval],
  );
  const due = await product.sql(
    `update graphile_worker._private_jobs set run_at = run_at - $2::interval where payload->>'id' = $1 returning id`,
    [me.id, interval],
  );
  await product.sql(`notify "jobs:insert", '{"count":1}'`);
  const waiting = () =>
    product.sql("select id from graphile_worker.jobs where id = any($1)", [due.map(({ id }) => id)]);
  await expect.poll(waiting).toEqual([]);
}

afterEach(() => {
  idp.faults = {};
});

describe("a tenant's own provider", () => {
  beforeAll(async () => {
    tenant = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
    const { author, reviewer } = tenant;
    await Promise.all([author.apiToken(), reviewer.apiToken(), reviewer.apiToken(DECIDE.scope)]);
    idp = await startProvider("generic", product.origin);
    idp.add("boss", ["admins"]);
  });
  afterAll(() => idp.stop());

  it("is activated only after a test in which the admin comes out an admin", async () => {
    const { admin, author } = tenant;
    expect((await author.api("POST", "/identity-provider/candidates", idp.settings())).status).toBe(403);
    expect((await save(idp.settings({ issuer: "http://id.example.com" }))).body.detail).toContain("https issuer");
    const mistyped = (await save(idp.settings({ clientSecret: "wrong" }))).body.id;
    const { id } = (await save(idp.settings())).body;
    const activation = async () => (await admin.api("PUT", "/identity-provider", { id })).status;
    expect(await activation()).toBe(409);
    expect((await testAs(admin, id, idp.add("clerk", ["reviewers"]))).problem).toContain("would not be an admin");
    expect([await activation(), (await admin.get("/me")).roles]).toEqual([409, ["admin"]]);
    expect((await testAs(admin, mistyped, "boss")).problem).toContain("did not sign you in");
    expect(await testAs(admin, id, "boss")).toMatchObject({ warnings: [], received: { roles: ["admin"] } });
    await product.sql(
      "update tenant.provider_tests set tested_at = tested_at - interval '25 hours' where tenant_id = $1",
      [tenant.id],
    );
    expect(await activation()).toBe(409);
    await testAs(admin, id, "boss");
    expect(await activation()).toBe(200);
    expect((await enter("boss")).me.id).toBe(await admin.id());
  });

  it("asks for consent before the provider, and takes the answer once, in that browser alone", async () => {
    const browser = new Browser();
    const redirect_uri = "http://127.0.0.1:9/callback";
    const { client_id } = await register(product.origin, { client_name: "Some host" });
    const { url, exchange } = authorization(product.origin, { client_id, redirect_uri });
    const asked = idp.requests.length;
    const offer = await browser.open((await browser.open(url)).url, { action: "organisation", tenant: tenant.slug });
    expect(offer.html).toMatch(/Some host.*127\.0\.0\.1:9/s);
    expect(idp.requests).toHaveLength(asked);
    const form = await browser.open((await browser.open(offer.url, { action: "provider", tenant: tenant.slug })).url);
    const { url: answer } = await browser.open(form.url, { account: idp.add("newcomer", ["authors"]) });
    expect([...idp.requests.at(-1).keys()]).toEqual(expect.arrayContaining(["code_challenge", "state", "nonce"]));
    expect((await new Browser().open(answer)).html).toContain("another browser");
    const { body } = await exchange((await throughProvider(browser, answer, "")).url);
    expect(claimsOf(body.access_token).tenant_id).toBe(tenant.id);
    expect((await browser.open(answer)).status).toBe(400);
  });

  it("maps roles at every sign-in, and gives no access without one", async () => {
    expect((await enter(idp.add("mover", ["others"]))).html).toContain("has a role here");
    const first = await enter(idp.add("mover", ["authors"]));
    expect(first.me).toMatchObject({ email: `mover@${DOMAIN}`, roles: ["author"] });
    const renamed = await enter(idp.add("mover", ["reviewers"], { email: `moved@${DOMAIN}` }));
    expect(renamed.me).toMatchObject({ id: first.me.id, roles: ["reviewer"] });
    expect((await tenant.admin.api("PUT", `/members/${first.me.id}/roles`, { roles: ["admin"] })).status).toBe(409);
    expect((await enter(idp.add("mover", []))).html).toContain("has a role here");
    expect(await statusOf(first)).toBe(401);
    expect((await enter(idp.add("shy", ["authors"], { email_verified: false }))).html).toContain("Verify");
  });

  it("resets a linked reviewer who has lost their passkey, and gives them no password", async () => {
    const account = idp.add("careless", ["reviewers"]);
    async function enrol() {
      const member = await enter(account, DECIDE);
      const options = (await member.api("GET", "/me/passkey-options")).body;
      const { status } = await member.api(
        "PUT",
        "/me/passkey",
        new Authenticator(member.me.passkeyOrigin).create(options),
      );
      return { ...member, status };
    }
    const before = await enrol();
    const { id } = before.me;
    expect([before.status, (await enrol()).status]).toEqual([204, 409]);
    expect((await tenant.admin.api("POST", `/members/${id}/reset`)).body).toEqual({ id });
    expect(await statusOf(before)).toBe(401);
    expect(await enrol()).toMatchObject({ status: 204, me: { id, signIn: "identity_provider", passkey: null } });
  });

  it("never takes a matching address for a member, who links by proving both sign-ins", async () => {
    const { author } = tenant;
    idp.add("writer", ["authors"], { email: author.email });
    expect((await enter("writer")).html).toContain("Link your account");
    expect((await enter("writer", { password: "not the password" })).html).toContain("do not match");
    expect((await enter("writer", { password: author.password })).me.id).toBe(await author.id());
    expect((await enter(idp.add("double", ["admins"], { email: author.email }))).html).toContain("another way");
    const browser = new Browser();
    const page = await browser.open(authorization(product.origin, { client_id: "countersign-cli" }).url);
    const { email, password } = author;
    expect((await browser.open(page.url, { email, password })).html).toContain("signs in through");
  });

  it("does not bring back a removed member until they are readmitted", async () => {
    const { me } = await enter(idp.add("leaver", ["authors"]));
    await tenant.admin.api("DELETE", `/members/${me.id}`);
    expect((await enter(idp.add("leaver", ["authors"], { email: `new@${DOMAIN}` }))).html).toContain("removed you");
    expect((await tenant.admin.api("POST", `/members/${me.id}/readmit`)).status).toBe(200);
    expect((await enter("leaver")).me.roles).toEqual(["author"]);
  });

  it("gives the right to decide only for a fresh auth_time", async () => {
    const { browser } = await enter(idp.add("judge", ["reviewers"]));
    expect((await enter("judge", { ...DECIDE, browser })).me.scopes).toContain("approvals:decide");
    expect(Object.fromEntries(idp.requests.at(-1))).toMatchObject({ max_age: "0", prompt: "login consent" });
    const now = Math.floor(Date.now() / 1000);
    for (const [auth_time, words] of [
      [undefined, "did not say when"],
      [now - 200, "needs a fresh sign-in"],
      [now + 600, "needs a fresh sign-in"],
    ]) {
      idp.faults.claims = { auth_time };
      expect((await enter("judge", DECIDE)).html).toContain(words);
    }
  });

  it("bears rotated keys, a failing key endpoint and clocks a minute apart, but no bad token", async () => {
    await idp.rotateKeys();
    for (const faults of [{}, { keysDown: true }, { skew: 60 }, { skew: -60 }]) {
      idp.faults = faults;
      expect([faults, (await enter("judge", DECIDE)).me?.roles]).toEqual([faults, ["reviewer"]]);
    }
    for (const faults of [{ wrongKey: true }, { claims: { nonce: "other" } }, { claims: { aud: "other" } }]) {
      idp.faults = faults;
      expect((await enter("judge")).html).toContain("did not sign you in");
    }
  });

  it.each(["client_secret_basic", "client_secret_post"])(
    "signs in and checks where only %s is taken",
    async (method) => {
      idp.faults.onlyAuthMethod = method;
      idp.refusedClients = 0;
      const member = await enter(idp.add(method, ["authors"]));
      idp.add(method, ["reviewers"]);
      await elapse("15 minutes", member);
      expect((await member.api("GET", "/me")).body.roles).toEqual(["reviewer"]);
      for (let again = 0; again < 3; again++) expect(await statusOf(await enter(method))).toBe(200);
      // Once for each replica that was asked.
      expect(idp.refusedClients).toBeOneOf([1, 2]);
    },
  );

  it("follows groups, and ends access 15 minutes after the provider drops a person", async () => {
    const member = await enter(idp.add("temp", ["authors"]));
    idp.add("temp", ["reviewers"]);
    await elapse("15 minutes", member);
    expect((await member.api("GET", "/me")).body.roles).toEqual(["reviewer"]);
    await elapse("15 minutes", member);
    expect(await statusOf(member)).toBe(200);
    idp.people.delete("temp");
    await elapse("15 minutes", member);
    expect(await statusOf(member)).toBe(401);
    const { refresh_token } = member.tokens;
    const form = { grant_type: "refresh_token", client_id: "countersign-cli", refresh_token };
    expect((await postForm(`${product.origin}/token`, form)).body.error).toBe("invalid_grant");
    const { url } = authorization(product.origin, { client_id: "countersign-cli", tenant: tenant.slug });
    expect((await member.browser.open(url)).html).toContain('value="provider"');
  });

  it("takes a missing groups claim at a check for a fault, not for no groups", async () => {
    const member = await enter(idp.add("steady", ["authors"]));
    idp.add("steady", undefined);
    await elapse("15 minutes", member);
    expect((await member.api("GET", "/me")).body.roles).toEqual(["author"]);
  });

  it("shows a rule as short of approvers once the provider has dropped one or taken their role", async () => {
    const [dropped, demoted] = [
      await enter(idp.add("cut", ["reviewers"])),
      await enter(idp.add("moved", ["reviewers"])),
    ];
    const setRule = (rule) => tenant.admin.api("PUT", "/rules/file_compliance_pack", rule);
    await setRule({ approvers: { people: [dropped.me.id, demoted.me.id] }, quorum: 2 });
    const problem = async () => (await tenant.admin.get("/rules")).items[0].problem;
    expect(await problem()).toBeNull();
    idp.people.delete("cut");
    await elapse("15 minutes", dropped);
    expect(await problem()).toContain("1 reviewer(s)");
    idp.add("moved", ["authors"]);
    await elapse("15 minutes", demoted);
    expect(await problem()).toContain("0 reviewer(s)");
    await enter(idp.add("cut", ["reviewers"]));
    expect(await problem()).toContain("1 reviewer(s)");
    await setRule({});
    for (const { me } of [dropped, demoted]) await tenant.admin.api("DELETE", `/members/${me.id}`);
  });

  it("counts no admin whom the provider has dropped", async () => {
    const gone = await enter(idp.add("gone", ["admins"]));
    idp.people.delete("gone");
    await elapse("15 minutes", gone);
    expect((await tenant.admin.api("DELETE", `/members/${await tenant.admin.id()}`)).body.detail).toContain(
      "only admin",
    );
    await tenant.admin.api("DELETE", `/members/${gone.me.id}`);
  });

  it.each([
    ["is down", "down", "3 hours 50 minutes"],
    ["gave no refresh token", "noRefresh", "11 hours 50 minutes"],
  ])("bounds access when the provider %s", async (_case, fault, almost) => {
    idp.faults.noRefresh = fault === "noRefresh";
    const member = await enter(idp.add(fault.toLowerCase(), ["authors"]));
    idp.faults[fault] = true;
    await elapse(almost, member);
    expect(await statusOf(member)).toBe(200);
    await elapse("10 minutes", member);
    expect([await statusOf(member), (await linkOf(member)).sealed_refresh_token]).toEqual([401, null]);
  });

  it("under dual control changes only with a second person, who sees all but the secret", async () => {
    const { admin } = tenant;
    expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
    const mappings = [...MAPPINGS, { group: "admins", roles: ["reviewer"] }];
    const { id, body } = await activate(admin, idp.settings({ mappings, clientSecret: undefined }), "boss");
    expect(body.code).toBe("approval_required");
    expect((await enter("boss")).me.roles).toEqual(["admin"]);
    expect((await admin.api("PUT", PASSWORDS, { enabled: false })).body.code).toBe("approval_required");
    expect((await admin.api("DELETE", "/identity-provider")).body.code).toBe("approval_required");

    const path = `/approvals/${body.approvalId}`;
    const { digest, request } = await admin.get(path);
    expect(request.subject).toMatchObject({ mappings, rolesThatChangeNow: [{ to: ["admin", "reviewer"] }] });
    const auth_time = Math.floor(Date.now() / 1000) - 20;
    idp.faults.claims = { auth_time };
    await (await enter("judge", DECIDE)).api("POST", `${path}/decisions`, { decision: "approve", digest });
    const approval = await admin.get(path);
    expect(approval.decisions[0].signIn).toMatchObject({ methods: ["oidc", idp.issuer] });
    expect(Date.parse(approval.decisions[0].signIn.at)).toBe(auth_time * 1000);
    const stored = await product.sql("select * from tenant.identity_providers where tenant_id = $1", [tenant.id]);
    const seen = [approval, stored, await admin.get("/identity-provider"), product.replicas[0].log()];
    expect(JSON.stringify(seen)).not.toContain(idp.secret);

    await enter(idp.add("judge", ["authors"]));
    expect((await admin.get(path)).state).toBe("void");
    const again = () => admin.api("PUT", "/identity-provider", { id });
    await tenant.reviewer.decide((await again()).body.approvalId, "approve");
    expect((await again()).status).toBe(200);
    expect((await admin.get("/me")).roles).toEqual(["admin", "reviewer"]);

    // The last reviewer with a password goes, and the others would be stranded with nobody to let them back.
    await admin.api("DELETE", `/members/${await tenant.reviewer.id()}`);
    expect((await admin.api("DELETE", "/identity-provider")).body.detail).toContain("Too few reviewers");
  });
});

describe("presets", () => {
  beforeAll(async () => {
    tenant = await product.tenant({ documents: false, cast: { author: ["author"] } });
    await tenant.author.apiToken();
  });

  async function use(preset, settings = {}) {
    idp = await startProvider(preset, product.origin);
    onTestFinished(idp.stop);
    const { status, report } = await activate(tenant.admin, idp.settings(settings), idp.add("boss", ["admins"]));
    expect([status, report.warnings]).toEqual([200, []]);
  }

  it("Entra: a person is tid and oid, v1.0 is refused, and an overage is not an empty list", async () => {
    await use("entra");
    expect((await save(idp.settings({ issuer: `${idp.origin}/${DIRECTORY}/` }))).body.detail).toContain("v2.0");
    const member = await enter(idp.add("entra", ["authors"]));
    expect((await linkOf(member)).subject).toBe(`${DIRECTORY}/oid-entra`);
    expect((await enter(idp.add("other-sub", ["authors"], { oid: "oid-entra" }))).me.id).toBe(member.me.id);
    expect((await enter(idp.add("guest", ["authors"], { tid: "another" }))).html).toContain("another Entra directory");
    const v1 = idp.add("v1", ["authors"], { iss: `${idp.origin}/${DIRECTORY}/`, aud: "api://countersign" });
    expect((await enter(v1)).html).toContain("did not sign you in");
    for (const pointer of [{ _claim_names: { groups: "src1" } }, { hasgroups: true }]) {
      idp.faults.claims = { groups: undefined, ...pointer };
      expect((await enter("entra")).html).toContain("too many groups");
    }
    await elapse("15 minutes", member);
    expect((await member.api("GET", "/me")).body.roles).toEqual(["author"]);
  });

  it.each([
    ["okta", "groups come from userinfo, and scp is an array"],
    ["keycloak", "roles sit in the realm_access of a token with no aud"],
  ])("%s: %s", async (preset) => {
    await use(preset);
    const member = await enter(idp.add(preset, ["authors"]));
    expect(member.me.roles).toEqual(["author"]);
    idp.add(preset, []);
    await elapse("15 minutes", member);
    expect(await statusOf(member)).toBe(401);
  });

  it("Google: the ID token and its hosted domain decide, and an old session cannot", async () => {
    const mappings = [{ group: `boss@${DOMAIN}`, roles: ["admin"] }];
    await use("google", { hostedDomain: DOMAIN, mappings, defaultRoles: ["reviewer"] });
    expect((await save(idp.settings())).body.detail).toContain("hostedDomain");
    expect((await enter(idp.add("google", []), DECIDE)).me.roles).toEqual(["reviewer"]);
    expect(Object.fromEntries(idp.requests.at(-1))).toMatchObject({
      hd: DOMAIN,
      access_type: "offline",
      claims: expect.stringContaining("auth_time"),
    });
    expect((await enter(idp.add("private", [], { hd: undefined }))).html).toContain(`account of ${DOMAIN}`);
    idp.faults.claims = { auth_time: Math.floor(Date.now() / 1000) - 3600 };
    expect((await enter("google", DECIDE)).html).toContain("Sign out there");
    expect((await enter("google")).me.roles).toEqual(["reviewer"]);
  });

  it("Auth0: the issuer ends in a slash, and it wants an audience", async () => {
    await use("auth0", { audience: "https://api.corp.example" });
    expect((await enter(idp.add("auth0", ["authors"]))).me.roles).toEqual(["author"]);
    await save(idp.settings({ issuer: idp.origin }));
    expect((await tenant.admin.get("/identity-provider")).candidate.settings.issuer).toBe(`${idp.origin}/`);
  });

  it("with passwords off there are no invitations or resets, and the operator has a way back in", async () => {
    const { admin, author, slug } = tenant;
    const byPassword = async () => {
      const browser = new Browser();
      const page = await browser.open(authorization(product.origin, { client_id: "countersign-cli" }).url);
      return (await browser.open(page.url, { email: author.email, password: author.password })).html;
    };
    expect(await byPassword()).toContain("asks to act for");
    expect((await admin.api("PUT", PASSWORDS, { enabled: false })).status).toBe(200);
    expect(await statusOf(author)).toBe(401);
    expect(await byPassword()).toContain("passwords off");
    expect((await admin.api("POST", "/invitations", { email: "a@example.com", roles: ["auditor"] })).status).toBe(409);
    const { id } = (await admin.get("/members")).items.find(({ email }) => email === author.email);
    expect((await admin.api("POST", `/members/${id}/reset`)).status).toBe(409);
    expect((await admin.api("PUT", `/members/${id}/roles`, { roles: ["admin"] })).status).toBe(200);
    expect((await admin.api("DELETE", `/members/${await admin.id()}`)).body.detail).toContain("only admin");
    expect((await runCli(["tenants", "disable-identity-provider", slug], product.env)).code).toBe(0);
    // Nobody asks the provider any more whether this person is still theirs.
    const cli = { client_id: "countersign-cli", scope: "api" };
    await expect(signIn(product.origin, admin, cli)).rejects.toThrow("no longer in use");
    const { stdout } = await runCli(["tenants", "reset-sign-in", slug, admin.email, "--json"], product.env);
    await new Browser().open(JSON.parse(stdout).resetUrl, { password: admin.password });
    expect(await signIn(product.origin, admin, cli)).toHaveProperty("access_token");
  });
});
