import { beforeAll, describe, expect, it } from "vitest";
import {
  connectFromScratch,
  LEGACY,
  listen,
  MODERN,
  modernRequest,
  post,
  refusalOf,
  textOf,
} from "../support/members/hosts.ts";
import { useGateway } from "../support/product/gateway.ts";
import { said } from "../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const tool = () => ({ run: () => said("done") });
let admin;
let author;
let upstream;

beforeAll(async () => {
  ({ admin, author } = gateway.tenant);
  upstream = await gateway.upstream({
    tools: { read_file: tool(), write_file: tool(), move_file: tool(), wipe: tool() },
  });
  await gateway.register("fs", { kind: "mcp", url: upstream.url, effects: { "read_*": "read" } });
});

const effects = async () =>
  Object.fromEntries((await admin.get("/providers/fs/commands")).items.map(({ key, effect }) => [key, effect]));
const put = (path: string, body) => admin.api("PUT", path, body);

it("lowers effects by pattern, but not that of a tool which appears later", async () => {
  upstream.tools.read_and_wipe = tool();
  const { changeDigest: digest } = (await admin.api("POST", "/providers/fs/check")).body;
  expect((await admin.api("POST", "/providers/fs/change/acceptance", { digest })).status).toBe(200);
  const saved = await gateway.register("fs", { kind: "mcp", url: upstream.url, effects: { "read_*": "read" } });
  expect(await effects()).toMatchObject({ read_file: "read", read_and_wipe: "consequential" });
  expect(saved.effectWarnings).toEqual([expect.stringContaining("fs_read_and_wipe")]);
});

describe("a tool set", () => {
  const url = (name: string) => author.mcpUrl().replace(/mcp$/, `sets/${name}/mcp`);
  const names = async (client) => (await client.listTools()).tools.map(({ name }) => name).sort();
  const statusAt = async (at: string, token: string) => (await post(at, token, modernRequest("tools/list"))).status;

  it.each([MODERN, LEGACY])("is all that a host of %s sees and calls, with a token for it alone", async (era) => {
    const made = await put("/tool-sets/desk", { commands: ["fs_*_file", "fs_typo"] });
    expect(made.body).toMatchObject({ url: url("desk"), unmatched: ["fs_typo"] });
    const { client, token } = await connectFromScratch(url("desk"), author, era);
    expect(await names(client)).toEqual(["fs_move_file", "fs_read_file", "fs_write_file"]);
    expect(textOf(await client.callTool({ name: "fs_read_file" }))).toContain("done");
    await expect(client.callTool({ name: "fs_wipe" })).rejects.toThrow("no such tool");
    const around = await client.callTool({ name: "run_consequential_command", arguments: { name: "fs_wipe" } });
    expect(refusalOf(around).code).toBe("not_found");
    expect(textOf(await client.callTool({ name: "search_commands", arguments: { query: "wipe" } }))).not.toContain(
      "fs_wipe",
    );
    expect([await statusAt(author.mcpUrl(), token), await statusAt(url("other"), token)]).toEqual([401, 401]);
    await client.close();
  });

  it("grants nothing, tells hosts of a change, and serves only its teams", async () => {
    await put("/tool-sets/all", { commands: ["*"] });
    const { auditor } = gateway.tenant;
    const { client } = await connectFromScratch(url("all"), auditor, MODERN);
    expect(await names(client)).toEqual(await names(await auditor.host()));
    expect(refusalOf(await client.callTool({ name: "fs_read_file" })).code).toBe("policy_denied");
    const { lists } = await listen(client, { toolsListChanged: true });
    await put("/groups/Desk", { members: [await author.id()] });
    await put("/tool-sets/all", { commands: ["*"], groups: ["Desk"] });
    await expect.poll(() => lists).toContain("tools");
    await client.close();
    const tokens = [await author.hostToken(), await auditor.hostToken()];
    expect(await Promise.all(tokens.map((token) => statusAt(url("all"), token)))).toEqual([200, 403]);
    expect((await put("/tool-sets/all", { commands: ["*"], groups: ["Nobody"] })).body.code).toBe("invalid_input");
    await admin.api("DELETE", "/tool-sets/all");
    expect(await statusAt(url("all"), tokens[0])).toBe(404);
  });
});

describe("rules for several commands", () => {
  const quorumOf = async (name: string) => (await admin.get(`/rules/${name}`)).quorum;

  it("apply by name, then by the longest pattern, then by provider, also to open requests", async () => {
    const { approvalId } = (await author.api("POST", "/commands/fs_wipe", {})).body;
    await put("/rules/provider:fs", { quorum: 2 });
    await put("/rules/fs_*_file", { quorum: 2, expiresInSeconds: 600 });
    await put("/rules/fs_move_f*", {});
    const { items } = await admin.get("/rules?q=fs");
    expect(Object.fromEntries(items.map(({ name, from }) => [name, from]))).toMatchObject({
      fs_wipe: "provider:fs",
      fs_write_file: "fs_*_file",
      fs_move_file: "fs_move_f*",
      file_compliance_pack: null,
    });
    expect((await gateway.tenant.reviewer.decide(approvalId, "approve")).body.state).toBe("pending");
    const asked = (await author.api("POST", "/commands/fs_read_and_wipe", {})).body;
    expect((await admin.get(`/approvals/${asked.approvalId}`)).rule.quorum).toBe(2);
    expect((await put("/rules/provider:none", {})).body.code).toBe("invalid_input");
  });

  it("follow a command to a name that the pattern does not fit", async () => {
    await admin.api("PATCH", "/providers/fs", { names: { write_file: "save" } });
    expect(await admin.get("/rules/save")).toMatchObject({ quorum: 2, expiresInSeconds: 600 });
  });

  it("wait under dual control if they would weaken the rule of any command, and only then", async () => {
    await put("/rules/fs_read_file", {});
    await put("/rules/*_purge", { quorum: 2, expiresInSeconds: 600 });
    await put("/dual-control", { enabled: true });
    for (const [method, path, body] of [
      ["PUT", "/rules/fs_w*", {}],
      ["PUT", "/rules/*", {}],
      ["PUT", "/rules/fs_wipe", {}],
      ["PUT", "/rules/provider:fs", {}],
      ["PUT", "/rules/later_*", { runOnApproval: true }],
      // These weaken no rule of today's commands, only of those that may appear.
      ["PUT", "/rules/fs_read_f*", { quorum: 2, selfConfirm: true }],
      ["PUT", "/rules/fs_later_*", {}],
      ["PUT", "/rules/elsewhere_*", {}],
      ["DELETE", "/rules/provider:fs"],
      ["PATCH", "/providers/fs", { effects: { "read_*": "read", "w*": "write" } }],
    ])
      expect((await admin.api(method, path, body)).body.code, path).toBe("approval_required");
    expect((await admin.api("DELETE", "/rules/fs_move_f*")).status).toBe(204);
    expect((await put("/rules/*", { quorum: 2, expiresInSeconds: 600 })).status).toBe(200);
    expect([await quorumOf("fs_move_file"), await quorumOf("dual_control")]).toEqual([2, 1]);
  });
});
