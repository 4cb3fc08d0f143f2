import { expect, it, onTestFinished } from "vitest";
import { Directory } from "../support/members/directory.ts";
import { useGateway } from "../support/product/gateway.ts";
import { activate, DOMAIN, signInThrough, startProvider } from "../support/upstreams/identity-provider.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";
import { startSiem } from "../support/upstreams/siem.ts";

const gateway = useGateway();
const PATH = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };

it("serves 500 people in 20 teams, and has every call at a SIEM that was down", async () => {
  const { admin, slug } = gateway.tenant;
  const { origin } = gateway.product;
  const [siem, idp] = [await startSiem(), await startProvider("generic", origin)];
  onTestFinished(() => Promise.all([siem.stop(), idp.stop()]));
  await siem.connect(admin);
  await activate(admin, idp.settings(), idp.add("boss", ["admins"]));

  const directory = await Directory.of(admin);
  const { users, groups } = await directory.provision({ people: 500, teams: 20, domain: DOMAIN });
  expect((await admin.get("/groups")).items.map(({ members }) => members.length)).toEqual(Array(20).fill(25));

  const tool = { inputSchema: PATH, run: () => said("done") };
  const upstream = await gateway.upstream({ tools: { read_file: tool, write_file: tool, query: tool } });
  const allow = (team: string, commands: string[]) => ({
    name: team,
    who: `'${team}' in member.groups`,
    commands,
    access: "allow",
  });
  const policy = { rules: [allow("team-0", ["files_*_file"]), allow("team-1", ["files_query"])] };
  await gateway.register("files", {
    kind: "mcp",
    url: upstream.url,
    effects: { "read_*": "read", query: "read" },
    policy,
  });

  const enter = (at: number, role: string, scope = "api") =>
    signInThrough(origin, slug, idp.add(users[at].name, [role]), { scope });
  const [writer, analyst] = [await enter(0, "authors"), await enter(1, "authors")];
  const reviewer = await enter(2, "reviewers", "api approvals:decide");
  expect((await admin.api("PUT", "/rules/provider:files", { approvers: { groups: ["team-2"] } })).status).toBe(200);
  const toolsOf = async ({ api }) => (await api("GET", "/commands?provider=files")).body.items.map(({ name }) => name);
  expect([await toolsOf(writer), await toolsOf(analyst)]).toEqual([
    ["files_read_file", "files_write_file"],
    ["files_query"],
  ]);

  await admin.api("PUT", "/tool-sets/writing", { commands: ["files_*"], groups: ["team-0"] });
  await directory.patch(`/Groups/${groups["team-19"]}`, { op: "Replace", path: "displayName", value: "Legal" });
  await admin.api("PUT", "/tool-sets/legal", { commands: ["find_resources"], groups: ["Legal"] });
  await directory.patch(`/Groups/${groups["team-19"]}`, { op: "Replace", path: "displayName", value: "Counsel" });
  expect((await admin.get("/tool-sets/legal")).groups).toEqual(["Counsel"]);
  expect((await writer.api("GET", "/tool-sets")).body.items.map(({ name }) => name)).toEqual(["writing"]);

  siem.isDown = true;
  const made = [];
  async function call(person, command: string, path: string) {
    const { status, body, headers } = await person.api("POST", `/commands/${command}`, { path });
    const outcome = status === 200 ? "ok" : body.code;
    made.push(`${headers.get("x-request-id")} ${person.me.email} ${command} ${outcome}`);
    return outcome;
  }
  expect([await call(analyst, "files_query", "a"), await call(analyst, "files_read_file", "a")]).toEqual([
    "ok",
    "policy_denied",
  ]);
  const paths = Array.from({ length: 30 }, (_, at) => `/reports/${at}.md`);
  for (const path of paths) expect(await call(writer, "files_write_file", path)).toBe("approval_required");

  const { items } = (await reviewer.api("GET", "/approvals?state=pending")).body;
  expect(new Set(items.map(({ summary }) => summary)).size).toBe(30);
  const decisions = items.map(({ id, digest }) => ({ id, digest, decision: "approve" }));
  expect((await reviewer.api("POST", "/approvals/decisions", { decisions })).body.items).toHaveLength(30);
  for (const path of paths.slice(1)) expect(await call(writer, "files_write_file", path)).toBe("ok");

  await directory.setActive(users[0].id, false);
  expect((await writer.api("POST", "/commands/files_write_file", { path: paths[0] })).status).toBe(401);
  expect((await admin.get("/approvals?state=void")).items).toHaveLength(1);
  expect(upstream.calls("write_file")).toHaveLength(29);

  await expect.poll(async () => (await admin.get("/siem")).lastError).toBeTruthy();
  siem.isDown = false;
  const arrived = () =>
    siem
      .calls()
      .filter(({ command }) => command.startsWith("files_"))
      .map(({ requestId, member, command, outcome }) => `${requestId} ${member.email} ${command} ${outcome}`);
  await expect.poll(() => arrived().sort()).toEqual(made.sort());
  const [{ seq: head }] = (await admin.get("/ledger?order=desc&limit=1")).items;
  await expect
    .poll(() => siem.entries().map(({ seq }) => seq))
    .toEqual(Array.from({ length: head }, (_, at) => at + 1));
});
