import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { modernRequest, post } from "../../support/members/hosts.ts";
import { postForm } from "../../support/members/oauth.ts";
import { callApi } from "../../support/members/person.ts";
import { runCli } from "../../support/product/cli.ts";
import { BANK, useGateway } from "../../support/product/gateway.ts";

const gateway = useGateway();
const scratch = mkdtempSync(join(tmpdir(), "countersign-set-up-"));
const file = join(scratch, "set-up.yaml");
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
let admin;
let account;
let setUp;

beforeAll(async () => {
  ({ admin } = gateway.tenant);
  account = (await admin.api("POST", "/clients", { kind: "service", name: "CI", setUp: true })).body;
  const credential = { type: "header", name: "X-Key", value: `\${env:BANK_KEY}` };
  const bank = {
    kind: "openapi",
    spec: BANK,
    baseUrl: (await gateway.service()).url,
    credential,
    effects: { "ec*": "write" },
  };
  setUp = {
    groups: { finance: [gateway.tenant.reviewer.email] },
    providers: { bank },
    rules: { "provider:bank": { quorum: 2 }, "bank_pe*": { expiresInSeconds: 600 } },
    toolSets: { desk: { commands: ["bank_p*"], groups: ["finance"] } },
    documents: { guide: { title: "Guide", text: "One.\nTwo.\n" } },
  };
});

const cli = (args: string[], env = {}) =>
  runCli(args, {
    COUNTERSIGN_URL: admin.origin,
    COUNTERSIGN_CLIENT_ID: account.id,
    COUNTERSIGN_CLIENT_SECRET: account.secret,
    ...env,
  });

function apply(wanted, flags = [], env = {}) {
  writeFileSync(file, stringify(wanted));
  return cli(["config", "apply", file, ...flags], env);
}

it("applies a file, and finds drift by exit code and by line", async () => {
  expect(await apply(setUp, ["--check"])).toMatchObject({ code: 1, stderr: "" });
  const applied = await apply(setUp, [], { BANK_KEY: "key-7f3a" });
  expect(applied).toMatchObject({ code: 0, stderr: "" });
  expect(applied.stdout).not.toContain("key-7f3a");
  expect(await apply(setUp, ["--check", "--prune"])).toMatchObject({ code: 0, stdout: "Nothing to change.\n" });

  await admin.api("PUT", "/rules/provider:bank", {});
  await admin.api("PATCH", "/providers/bank", { effects: { "ec*": "read" } });
  await admin.upload("guide", "One.\nThree.\n");
  const drift = await apply(setUp, ["--check"]);
  expect(drift.code).toBe(1);
  for (const lines of ["-quorum: 1\n+quorum: 2", "-  ec*: read\n+  ec*: write", " One.\n-Three.\n+Two."])
    expect(drift.stdout).toContain(lines);
  expect((await admin.get("/rules/bank_pay")).quorum).toBe(1);
});

it("exports every section, as a file that changes nothing", async () => {
  expect(await cli(["config", "export", file])).toMatchObject({ code: 0 });
  expect(await cli(["config", "apply", file, "--check", "--prune"])).toMatchObject({ code: 0 });
});

it("keeps new signing secrets out of its output, and in a private file if it is given one", async () => {
  const env = { TO: (await gateway.service()).url };
  const url = `\${env:TO}`;
  const wanted = { channels: { Desk: { kind: "webhook", url } }, siem: { url } };
  const kept = join(scratch, "secrets");
  const nowhere = await apply(wanted, ["--secrets-file", join(kept, "below")], env);
  expect([nowhere.stderr, (await admin.api("GET", "/siem")).status]).toEqual([
    expect.stringContaining("Cannot write"),
    404,
  ]);
  const unkept = await apply(wanted, ["--json"], env);
  await admin.api("DELETE", "/siem");
  writeFileSync(kept, "", { mode: 0o644 });
  const again = await apply(wanted, ["--rotate-secrets", "--secrets-file", kept], env);
  await admin.api("DELETE", "/siem");
  for (const { code, stdout, stderr } of [unkept, again])
    expect([code, /signing secret/.test(stdout), /whsec_/.test(stdout + stderr)]).toEqual([0, true, false]);
  const lines = readFileSync(kept, "utf8").trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    ["channels.Desk", "siem"].map((key) => ({ key, secret: expect.stringMatching(/^whsec_/) })),
  );
  expect(statSync(kept).mode & 0o777).toBe(0o600);
});

it("is not shown as an admin", async () => {
  expect((await cli(["whoami"])).stdout).toMatch(/Roles +set-up only/);
  const { id } = (await admin.get("/members")).items.find(({ kind }) => kind === "service");
  const asked = { member: id, command: "find_resources" };
  expect((await admin.api("POST", "/policy/explanation", asked)).body.allowed).toBe(false);
});

it("can do nothing else", async () => {
  const token = async (resource: string) =>
    (
      await postForm(`${admin.origin}/token`, {
        grant_type: "client_credentials",
        client_id: account.id,
        client_secret: account.secret,
        resource,
      })
    ).body.access_token;
  const api = await token(`${admin.origin}/api`);
  for (const [method, path, body] of [
    ["POST", "/commands/bank_people", {}],
    ["POST", "/commands/invite_member", { email: "new@acme.example", roles: ["admin"] }],
    ["POST", "/clients", { kind: "service", name: "More", setUp: true }],
    ["PUT", "/documents/risk-register", Buffer.from("# Risks")],
    ["GET", "/documents/risk-register/content"],
    ["GET", "/ledger"],
    ["GET", "/approvals"],
  ])
    expect((await callApi(admin.origin, api, method, path, body)).body.code, path).toBe("policy_denied");
  expect((await post(admin.mcpUrl(), await token(admin.mcpUrl()), modernRequest("tools/list"))).status).toBe(403);
  const { id } = (await callApi(admin.origin, api, "GET", "/me")).body;
  expect((await admin.api("PUT", `/members/${id}/roles`, { roles: ["author"] })).body.code).toBe("conflict");
});

it("is made only with an approval under dual control, where no admin approves its requests", async () => {
  const { reviewer, reviewer2 } = gateway.tenant;
  const setRoles = async (person, roles) => admin.api("PUT", `/members/${await person.id()}/roles`, { roles });
  await setRoles(reviewer2, ["admin", "reviewer"]);
  await admin.api("PUT", "/dual-control", { enabled: true });
  const another = await admin.api("POST", "/clients", { kind: "service", name: "Second", setUp: true });
  expect(another.body.code).toBe("approval_required");

  const weaker = { rules: { "bank_pe*": { expiresInSeconds: 6_000 } } };
  const asked = await apply(weaker, ["--json"]);
  expect(asked.code).toBe(4);
  const id = JSON.parse(asked.stdout).changes[0].reviewUrl.split("/").at(-1);
  expect((await reviewer2.decide(id, "approve")).body.code).toBe("not_eligible");
  expect((await reviewer.decide(id, "approve")).body.state).toBe("approved");
  expect(await apply(weaker)).toMatchObject({ code: 0 });
  expect((await admin.get("/rules/bank_people")).expiresInSeconds).toBe(6_000);
});
