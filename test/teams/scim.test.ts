import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, it } from "vitest";
import { requestBundle } from "../support/compliance/small-bundle.ts";
import { Directory } from "../support/members/directory.ts";
import { listen } from "../support/members/hosts.ts";
import { callApi } from "../support/members/person.ts";
import { useGateway } from "../support/product/gateway.ts";

const gateway = useGateway();
const ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User";
let scim: Directory;
let admin;
let author;
let reviewer;

const find = async (filter: string, kind = "Users") =>
  (await scim.must("GET", `/${kind}?filter=${encodeURIComponent(filter)}`)).Resources.map(({ id }) => id);
const memberAt = async (email: string) =>
  (await admin.get("/members?limit=200")).items.find((one) => one.email === email);
const team = (name: string) => admin.get(`/groups/${name}`);
const echo = async (base?) => (await author.api("POST", "/commands/bank_echo", {}, { base })).status;
const setPolicy = async (...rules) =>
  expect((await admin.api("PUT", "/providers/bank/policy", { rules })).body).toMatchObject({ name: "bank" });
const FINANCE = { name: "finance", who: "'finance' in member.groups", access: "allow" };

beforeAll(async () => {
  ({ admin, author, reviewer } = gateway.tenant);
  scim = await Directory.of(admin);
  await gateway.bank("bank", {}, { effects: { pay: "consequential" } });
});

describe("a SCIM token", () => {
  it("is shown once, stored as a hash, and good for its tenant's SCIM endpoint alone until it is revoked", async () => {
    expect((await author.api("POST", "/scim-tokens", { name: "Mine" })).status).toBe(403);
    const second = await Directory.of(admin, "Second");
    const { items } = await admin.get("/scim-tokens");
    const stored = await gateway.sql("select * from tenant.scim_tokens where tenant_id = $1");
    expect(JSON.stringify([items, stored])).not.toContain(second.token);
    expect((await callApi(gateway.product.origin, second.token, "GET", "/me")).status).toBe(401);
    const other = await gateway.product.tenant({ documents: false, cast: {} });
    const statusOf = async (url, token) => (await new Directory(url, token).send("GET", "/Users")).status;
    expect(await statusOf(scim.baseUrl.replace(admin.tenant, other.slug), second.token)).toBe(401);
    expect(await statusOf(scim.baseUrl, await admin.apiToken())).toBe(401);
    expect(await statusOf(scim.baseUrl, second.token)).toBe(200);
    expect((await admin.api("DELETE", `/scim-tokens/${items[1].id}`)).status).toBe(204);
    expect(await statusOf(scim.baseUrl, second.token)).toBe(401);
    expect((await admin.get("/scim-tokens")).items.map(({ name }) => name)).toEqual(["Test directory"]);
    expect((await admin.get("/members")).items).toHaveLength(5);
  });
});

describe("the protocol", () => {
  it("answers connection tests, discovery and faults in SCIM's own forms", async () => {
    const empty = await scim.send("GET", `/Users?aadOptscim062020&filter=userName+eq+%22${randomUUID()}%22`);
    expect(empty.headers.get("content-type")).toMatch(/^application\/scim\+json/);
    expect(empty.body).toMatchObject({ totalResults: 0, startIndex: 1, Resources: [] });
    expect((await scim.must("GET", "/ServiceProviderConfig")).patch.supported).toBe(true);
    expect((await scim.must("GET", "/ResourceTypes")).Resources.map(({ id }) => id)).toEqual(["User", "Group"]);
    expect((await scim.must("GET", `/Schemas/${ENTERPRISE}`)).name).toBe("EnterpriseUser");
    for (const [method, path, body, status, scimType] of [
      ["GET", "/Users/0101", undefined, 404],
      ["GET", "/Bulk", undefined, 404],
      ["DELETE", `/Groups/${randomUUID()}`, undefined, 404],
      ["GET", "/Users?filter=title+co+%22x%22", undefined, 400, "invalidFilter"],
      ["POST", "/Users", { displayName: "No name" }, 400, "invalidValue"],
      ["POST", "/Users", { userName: "nul", title: "\0" }, 400, "invalidValue"],
      ["PATCH", `/Users/${await admin.id()}`, { Operations: [{ op: "remove" }] }, 400, "noTarget"],
    ]) {
      const { body: error } = await scim.send(method, path, body);
      expect([error.schemas[0], error.status, error.scimType], path).toEqual([
        "urn:ietf:params:scim:api:messages:2.0:Error",
        String(status),
        scimType,
      ]);
    }
  });

  it("takes a user as Entra sends one, and changes neither their role nor their address", async () => {
    const sent = { userName: "Ada_L", externalId: "ada", active: "True", roles: [{ value: "admin" }] };
    const emails = [{ Primary: true, type: "work", value: "Ada@Corp.example" }];
    const { status, headers, body } = await scim.send("POST", "/Users", { ...sent, emails });
    expect([status, headers.get("location")]).toEqual([201, `${scim.baseUrl}/Users/${body.id}`]);
    for (const again of [{ userName: "ADA_l" }, { userName: "other", emails }])
      expect((await scim.send("POST", "/Users", again)).body).toMatchObject({ status: "409", scimType: "uniqueness" });
    for (const filter of [
      'USERNAME Eq "ada_l"',
      "externalId eq ada",
      'emails[type eq "work"].value eq "ada@corp.example"',
    ])
      expect(await find(filter), filter).toEqual([body.id]);
    const changed = await scim.patch(
      `/Users/${body.id}`,
      { op: "Replace", path: 'emails[type eq "work"].value', value: "new@corp.example" },
      { op: "Add", path: 'phoneNumbers[type eq "mobile"].value', value: "55" },
      { op: "Add", path: `${ENTERPRISE}:manager`, value: "boss" },
      { op: "replace", value: { "name.givenName": "Ada", [`${ENTERPRISE}:department`]: "R&D", userName: "ada" } },
      { op: "Remove", path: "externalId" },
    );
    expect(changed).toMatchObject({
      ...{ userName: "ada", name: { givenName: "Ada" }, emails: [{ primary: true, value: "new@corp.example" }] },
      ...{ phoneNumbers: [{ type: "mobile", value: "55" }], [ENTERPRISE]: { manager: "boss", department: "R&D" } },
    });
    expect(changed).not.toHaveProperty("externalId");
    await scim.patch(`/Users/${body.id}`, { op: "Add", path: "manager", value: [{ $ref: "x", value: "chief" }] });
    for (const filter of ["manager eq chief", `${ENTERPRISE}:manager eq "boss"`])
      expect(await find(`id eq ${body.id} and ${filter}`), filter).toEqual([body.id]);
    expect(await find("manager eq nobody")).toEqual([]);
    expect(await memberAt("ada@corp.example")).toMatchObject({ id: body.id, roles: [], signIn: "none" });
  });

  it("takes users and groups as Okta sends them, and keeps no password", async () => {
    const id = await scim.addUser("bo@corp.example", { password: "placeholder", groups: [] });
    const nameless = await scim.addUser("no-address", { emails: [] });
    const user = await scim.must("GET", `/Users/${id}`);
    expect(user).not.toHaveProperty("password");
    expect((await scim.must("PUT", `/Users/${id}`, { ...user, title: "CFO" })).title).toBe("CFO");
    const [page, all] = [await scim.must("GET", "/Users?startIndex=2&count=2"), await scim.must("GET", "/Users")];
    expect(page).toMatchObject({
      totalResults: all.totalResults,
      itemsPerPage: 2,
      Resources: all.Resources.slice(1, 3),
    });

    const [group, authorId] = [await scim.addGroup("Old", [id, nameless, "unknown"]), await author.id()];
    await scim.patch(
      `/Groups/${group}`,
      { op: "replace", value: { id: group, displayName: "New" } },
      { op: "remove", path: `members[value eq "${id}"]` },
      { op: "add", path: "members", value: [{ value: authorId, display: "x" }] },
    );
    expect(await team("New")).toMatchObject({ source: "scim", members: [authorId] });
    expect(await find(`displayName eq "new" and members[value eq "${authorId}"]`, "Groups")).toEqual([group]);
    expect(await scim.must("GET", `/Groups/${group}?excludedAttributes=members`)).not.toHaveProperty("members");
    await scim.must("PUT", `/Groups/${group}`, { displayName: "New", members: [{ value: id }] });
    expect((await team("New")).members).toEqual([id]);
    expect((await admin.api("PUT", "/groups/New", { members: [] })).status).toBe(409);
    await scim.patch(`/Groups/${group}`, { op: "remove", path: "members" });
    expect((await team("New")).members).toEqual([]);
    await admin.api("PUT", "/groups/Mine", { members: [id] });
    for (const displayName of ["NEW", "Mine"])
      expect((await scim.send("POST", "/Groups", { displayName })).status).toBe(409);
    await scim.must("DELETE", `/Groups/${group}`);
    expect((await admin.get("/groups")).items.map(({ name }) => name)).toEqual(["Mine"]);
  });
});

it("serves a team of the longest name at its own address", async () => {
  const name = "R&D / Zürich".padEnd(200, "é");
  await scim.addGroup(name);
  expect((await team(encodeURIComponent(name))).name).toBe(name);
});

it("takes rules, tool sets and channels along when a group is renamed, and keeps a team that they need", async () => {
  const group = await scim.addGroup("before", [await reviewer.id()]);
  const { id } = (
    await admin.api("POST", "/notifications/channels", { kind: "webhook", url: (await gateway.service()).url })
  ).body;
  for (const [path, body] of [
    [`/notifications/channels/${id}/scope`, { team: "before", showSummary: false }],
    ["/tool-sets/short", { commands: ["bank_*"], groups: ["before"] }],
    ["/rules/bank_people", { approvers: { groups: ["before"] } }],
  ])
    expect((await admin.api("PUT", path, body)).status, path).toBe(200);
  await admin.api("PUT", "/rules/bank_pay", { approvers: { groups: ["before"] } });
  const { approvalId } = (await author.api("POST", "/commands/bank_pay", { amount: 7 })).body;
  await scim.must("PUT", `/Groups/${group}`, { displayName: "after" });
  expect(await admin.get(`/approvals/${approvalId}`)).toMatchObject({
    state: "pending",
    terms: { approvers: [await reviewer.id()] },
  });
  await author.api("POST", `/approvals/${approvalId}/withdrawal`);
  await admin.api("PUT", "/rules/bank_pay", {});
  expect((await admin.get("/tool-sets/short")).groups).toEqual(["after"]);
  expect((await admin.get("/rules/bank_people")).approvers.groups).toEqual(["after"]);
  await admin.api("PUT", "/rules/bank_people", {});
  await scim.must("DELETE", `/Groups/${group}`);
  expect(await team("after")).toMatchObject({ source: "manual", members: [] });
  expect((await admin.api("DELETE", "/groups/after")).body.detail).toContain("channel");
});

describe("a team in a policy", () => {
  let finance: string;

  it("gives and takes tools on every replica, tells hosts, and voids the requests that rested on it", async () => {
    await setPolicy(FINANCE);
    const id = await scim.addUser(author.email);
    expect(id).toBe(await author.id());
    finance = await scim.addGroup("finance");
    const base = gateway.product.replicas[1].url;
    const host = await author.host({ base });
    const heard = await listen(host, { toolsListChanged: true });
    const hasTool = async () => (await host.listTools()).tools.some(({ name }) => name === "bank_echo");
    expect([await echo(base), await hasTool()]).toEqual([403, false]);
    await scim.join(finance, id);
    expect(await echo(base)).toBe(200);
    await expect.poll(() => heard.lists).toContain("tools");
    expect(await hasTool()).toBe(true);
    const asked = { member: author.email, command: "bank_echo" };
    expect((await admin.api("POST", "/policy/explanation", asked)).body.allowed).toBe(true);
    const { approvalId } = (await author.api("POST", "/commands/bank_pay", { amount: 1 })).body;
    await scim.leave(finance, id);
    expect(await echo(base)).toBe(403);
    await expect.poll(async () => (await admin.get(`/approvals/${approvalId}`)).state).toBe("void");
  });

  it("keeps its name, and so its deny, until the policy knows the directory's new one", async () => {
    const [id, all] = [await author.id(), { name: "all", access: "allow" }];
    const deny = (who: string) => setPolicy(all, { name: "no temps", who, access: "deny" });
    const warnings = async () => (await admin.get("/providers/bank")).warnings;
    await deny("'temps' in member.groups");
    expect(await warnings()).toEqual([expect.stringContaining('"no temps" tests for the team "temps"')]);
    const group = await scim.addGroup("temps", [id]);
    expect(await warnings()).toEqual([]);
    await scim.patch(`/Groups/${group}`, { op: "Replace", path: "displayName", value: "hired" });
    await scim.join(group, await reviewer.id());
    expect([await echo(), (await scim.must("GET", `/Groups/${group}`)).displayName]).toEqual([403, "hired"]);
    const { members, waiting } = await team("temps");
    expect([members.length, waiting.reason]).toEqual([2, expect.stringMatching(/"hired".* policy of bank/)]);
    await deny("'temps' in member.groups || 'hired' in member.groups");
    await expect.poll(async () => (await admin.api("GET", "/groups/hired")).body.waiting).toBeNull();
    expect(await echo()).toBe(403);
    await scim.must("DELETE", `/Groups/${group}`);
  });

  it("is in the report of who can call what, with the rules that depend on arguments", async () => {
    await scim.join(finance, await author.id(), await reviewer.id());
    await setPolicy(
      FINANCE,
      { name: "small", commands: ["bank_pay"], require: "input.amount < 10" },
      { name: "pay data", commands: ["bank_people"], approvalWhen: "has(input.salary)" },
      { name: "not them", commands: ["bank_echo"], who: `member.email == '${reviewer.email}'`, access: "deny" },
    );
    const rows = async (query: string) => (await admin.get(`/access?provider=bank&${query}`)).items;
    expect(
      (await rows("by=group&group=finance")).map((row) => [row.command, row.members, row.approval, row.dependsOn]),
    ).toEqual([
      ["bank_echo", 1, "never", []],
      ["bank_pay", 1, "always", ["small"]],
      ["bank_people", 2, "depends", []],
    ]);
    expect(await rows("command=bank_echo")).toMatchObject([
      { member: { email: author.email }, allowedBy: ["finance"] },
    ]);
    expect(await rows(`member=${admin.email}`)).toEqual([]);
    for (const slip of ["group=Finance", "command=bank_ehco", "provider=bnak"])
      expect((await admin.api("GET", `/access?${slip}`)).body.code, slip).toBe("not_found");
    const first = await admin.get("/access?provider=bank&limit=2");
    expect([...first.items, ...(await rows(`cursor=${first.nextCursor}`))]).toEqual(await rows(""));
    expect((await admin.api("GET", "/access/export?provider=bank")).bytes.toString().trim().split("\r\n")).toHaveLength(
      5,
    );
    expect((await author.api("GET", "/access")).status).toBe(403);
    await scim.patch(`/Groups/${finance}`, { op: "replace", path: "members", value: [] });
  });

  describe("under dual control", () => {
    const pending = async () => (await reviewer.get("/approvals?state=pending")).items;
    const waitsFor = async (name: string) => (await team(name)).waiting?.approvalId;

    it("holds a new token, and lets SCIM change a team that nothing names", async () => {
      await setPolicy({ ...FINANCE, who: `${FINANCE.who} || 'money' in member.groups` });
      await admin.api("PUT", "/groups/board", { members: [await reviewer.id(), await gateway.tenant.reviewer2.id()] });
      await admin.api("PUT", "/rules/bank_pay", { approvers: { groups: ["board"] } });
      expect((await admin.api("PUT", "/dual-control", { enabled: true })).status).toBe(200);
      const { approvalId } = (await admin.api("POST", "/scim-tokens", { name: "Third" })).body;
      await reviewer.decide(approvalId, "approve");
      expect((await admin.api("POST", `/approvals/${approvalId}/run`)).body.token).toMatch(/^cs_scim_/);
      expect(JSON.stringify(await reviewer.get(`/approvals/${approvalId}`))).not.toContain("cs_scim_");
      await scim.addGroup("choir", [await author.id()]);
      expect((await team("choir")).members).toHaveLength(1);
    });

    it("holds SCIM's changes in one request at a time, and makes them once approved", async () => {
      const others = await Promise.all([1, 2, 3].map((at) => scim.addUser(`p${at}@corp.example`)));
      const ids = [await author.id(), ...others];
      for (const id of [...ids, ...ids]) await scim.join(finance, id);
      expect((await scim.must("GET", `/Groups/${finance}`)).members).toHaveLength(4);
      const [first, ...more] = await pending();
      expect([await echo(), more, await waitsFor("finance")]).toEqual([403, [], first.id]);
      expect(first.summary).toContain(author.email);
      await reviewer.decide(first.id, "approve");
      await expect.poll(echo).toBe(200);
      expect((await requestBundle(admin, first.id)).receipt).toMatchObject({ outcome: "done", dualControl: true });
      const [second] = await pending();
      expect(second.title).toContain("add 3");
      await reviewer.decide(second.id, "reject", { comment: "Not them." });
      await scim.join(finance, others[0]);
      expect([await pending(), (await team("finance")).members]).toEqual([[], [ids[0]]]);
      await scim.patch(`/Groups/${finance}`, { op: "replace", path: "members", value: [{ value: ids[0] }] });
      expect((await team("finance")).waiting).toBeNull();
    });

    it("holds a removal, a rename and a deletion, and drops a request that the directory takes back", async () => {
      const id = await author.id();
      const rename = (value: string) => scim.patch(`/Groups/${finance}`, { op: "Replace", path: "displayName", value });
      for (const [change, undo] of [
        [() => scim.leave(finance, id), () => scim.join(finance, id)],
        [() => rename("money"), () => rename("finance")],
        [() => scim.must("DELETE", `/Groups/${finance}`), () => scim.addGroup("finance", [id])],
      ]) {
        await change();
        expect([await echo(), (await pending()).length]).toEqual([200, 1]);
        await undo();
        expect([await echo(), await pending()]).toEqual([200, []]);
      }
    });

    it("asks nobody to approve a rename that a policy would not survive", async () => {
      const [group] = await find('displayName eq "finance"', "Groups");
      await scim.must("PUT", `/Groups/${group}`, { displayName: "cash", members: [] });
      expect((await pending()).map(({ input }) => input)).toEqual([
        { group: "finance", add: [], remove: [await author.id()] },
      ]);
      expect((await team("finance")).waiting.reason).toMatch(/^Waits for approval: remove 1\. .*"cash"/);
    });

    it("holds a rename to a name that a policy uses, and the same changes by hand", async () => {
      const byHand = async (...call) => (await admin.api(...call)).body?.code;
      expect(await byHand("PUT", "/groups/board", { members: [await reviewer.id()] })).toBe("approval_required");
      expect(await byHand("PUT", "/groups/Mine", { members: [] })).toBeUndefined();
      const { approvalId } = (await admin.api("DELETE", "/groups/finance")).body;
      await reviewer.decide(approvalId, "approve");
      await admin.api("POST", `/approvals/${approvalId}/run`);
      const [choir] = await find('displayName eq "choir"', "Groups");
      await scim.must("PUT", `/Groups/${choir}`, { displayName: "finance" });
      expect(await echo()).toBe(403);
      await reviewer.decide(await waitsFor("choir"), "approve");
      await expect.poll(echo).toBe(200);
    });

    it("ends a leaver's access at once, even in a request that is refused, and gives no role back", async () => {
      const [id, base] = [await author.id(), gateway.product.replicas[1].url];
      const { subscription } = await listen(await author.host({ base }), { toolsListChanged: true });
      const { approvalId } = (await author.api("POST", "/commands/bank_pay", { amount: 2 })).body;
      const Operations = [
        { op: "Replace", path: "userName", value: "ada" },
        { op: "Replace", path: "active", value: "False" },
      ];
      expect((await scim.send("PATCH", `/Users/${id}`, { Operations })).status).toBe(409);
      expect([await echo(base), (await admin.get(`/approvals/${approvalId}`)).state]).toEqual([401, "void"]);
      await subscription.closed;
      expect(await scim.setActive(id, true)).toMatchObject({ id, active: true });
      expect([await echo(), (await memberAt(author.email)).roles]).toEqual([401, []]);
      expect(await team("finance")).toMatchObject({ members: [], waiting: { approvalId: expect.any(String) } });
      expect((await admin.get("/ledger/verification")).ok).toBe(true);
    });
  });
});

it("does not bring back a person whom an admin removed, and removes even the last admin", async () => {
  const id = await scim.addUser("gone@corp.example");
  await admin.api("DELETE", `/members/${id}`);
  expect([(await scim.setActive(id, true)).active, await memberAt("gone@corp.example")]).toEqual([false, undefined]);
  await scim.must("DELETE", `/Users/${await admin.id()}`);
  expect((await admin.api("GET", "/me")).status).toBe(401);
});
