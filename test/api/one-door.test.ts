import { beforeAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { ANY_COMMAND, OPERATIONS } from "#api";
import { ask, assemble } from "../support/compliance/filing.ts";
import { callApi } from "../support/members/person.ts";
import { useProduct } from "../support/product/product.ts";
import { startReplica } from "../support/product/replica.ts";

const product = useProduct();
let acme;

beforeAll(async () => {
  acme = await product.tenant();
});

/** They take a body, and change nothing. */
const READS_BY_POST = {
  "POST /api/v1/commands/:name/dry-run": ["/commands/assemble_compliance_pack/dry-run", { period: "2026-Q3" }],
  "POST /api/v1/ledger/verification": ["/ledger/verification", { checkpoints: [] }],
  "POST /api/v1/policy/explanation": ["/policy/explanation", { command: "file_compliance_pack" }],
  "POST /api/v1/questions": ["/questions?filename=q.csv", Buffer.from("Is data encrypted?")],
  "POST /api/v1/rules/check": ["/rules/check", {}],
  "POST /api/v1/workflows/:name/check": ["/workflows/x/check", { title: "X", description: "X", text: "X" }],
};

/** The caller is no signed-in member, so there is nobody to run a command as. */
const WITHOUT_A_MEMBER = [
  "/device",
  "/device-authorization",
  "/forgot-password",
  "/register",
  "/revoke",
  "/sign-in/:uid",
  "/sign-in/:uid/link",
  "/sign-out",
  "/t/:tenant/hooks/:name",
  "/t/:tenant/invitations/:secret",
  "/t/:tenant/resets/:secret",
  "/token",
].map((path) => `POST ${path}`);

/** The protocol's own methods. Its `tools/call` runs through `invoke`. */
const MCP = ["/mcp", "/t/:tenant/mcp", "/t/:tenant/sets/:toolSet/mcp"].flatMap((path) => [
  `POST ${path}`,
  `DELETE ${path}`,
]);

/** Every route of a real replica, with the command that it runs. */
async function routeTable() {
  const NODE_OPTIONS = `--import=${new URL("print-routes.mjs", import.meta.url)}`;
  const replica = await startReplica({ ...product.env, NODE_OPTIONS });
  await replica.stop();
  return new Map([...replica.log().matchAll(/^ROUTE (\S+ \S+) (.*)$/gm)].map(([, route, command]) => [route, command]));
}

describe("the route table", () => {
  it("has a command behind every route that a member changes something with", async () => {
    const routes = await routeTable();
    const others = [...routes].filter(([route, command]) => !command && !/^(GET|HEAD|OPTIONS) /.test(route));
    expect(others.map(([route]) => route).sort()).toEqual(
      [...Object.keys(READS_BY_POST), ...WITHOUT_A_MEMBER, ...MCP].sort(),
    );
    const served = [...routes.keys()].filter((route) => !route.startsWith("HEAD") && route.includes(" /api/v1/"));
    expect(served.map((route) => route.replace("/api/v1", "")).sort()).toEqual(Object.keys(OPERATIONS).sort());
  });

  it("changes nothing by a POST that has no command", async () => {
    const head = async () => (await acme.admin.get("/ledger/checkpoint")).seq;
    const before = await head();
    for (const [path, body] of Object.values(READS_BY_POST))
      expect((await acme.admin.api("POST", path, body)).status, path).toBe(200);
    expect(await head()).toBe(before);
  });
});

describe("a command that only its own route may run", () => {
  const ROUTE_ONLY = [
    "add_passkey",
    "begin_connection",
    "check_provider",
    "decide_request",
    "draft_motion",
    "end_connection",
    "enrol_passkey",
    "finish_connection",
    "finish_identity_provider_test",
    "remove_passkey",
    "resolve_request",
    "resubmit_request",
    "revoke_grant",
    "save_identity_provider",
    "save_model",
    "save_provider",
    "save_siem",
    "start_identity_provider_test",
    "start_ledger_check",
    "test_channel",
    "upload_document",
    "withdraw_request",
    "dismiss_request",
  ];
  let everyRole;
  let decision;

  beforeAll(async () => {
    everyRole = await acme.add("every-role", ["admin", "author", "reviewer", "auditor"]);
    expect((await acme.admin.api("PUT", "/kits/motions", { enabled: true })).status).toBe(200);
    const host = await acme.author.host();
    const id = await ask(host, await assemble(host));
    decision = { id, decision: "approve", digest: (await everyRole.get(`/approvals/${id}`)).digest };
  });

  const stateOfRequest = async () => (await everyRole.get(`/approvals/${decision.id}`)).state;

  it("is declared by some route", () => {
    const declared = Object.values(OPERATIONS).map(({ command }) => command);
    expect(declared).toEqual(expect.arrayContaining([...ROUTE_ONLY, ANY_COMMAND]));
  });

  it("is unknown to the generic route, even with a token that may decide", async () => {
    const token = await everyRole.apiToken("api approvals:decide");
    for (const name of ROUTE_ONLY) {
      for (const [method, path, body] of [
        ["POST", `/commands/${name}`, decision],
        ["POST", `/commands/${name}/dry-run`, decision],
        ["GET", `/commands/${name}`],
      ]) {
        expect((await callApi(product.origin, token, method, path, body)).body.code, path).toBe("not_found");
      }
    }
    const listed = (await everyRole.get("/commands?limit=200")).items.map(({ name }) => name);
    expect(listed).toContain("file_compliance_pack");
    expect(listed.filter((name) => ROUTE_ONLY.includes(name))).toEqual([]);
    expect(await stateOfRequest()).toBe("pending");
  });

  it("is unknown to a host", async () => {
    const host = await everyRole.host();
    const refusalOf = (name) =>
      host.callTool({ name, arguments: decision }).then(
        ({ isError, content }) => isError && content[0].text.replaceAll(name, "NAME"),
        ({ message }) => message.replaceAll(name, "NAME"),
      );
    const unknown = await refusalOf("no_such_command");
    expect(unknown).toBeTruthy();
    for (const name of ROUTE_ONLY) expect(await refusalOf(name), name).toBe(unknown);
    expect(await stateOfRequest()).toBe("pending");
  });

  it("is unknown to a motion", async () => {
    const rulesBrokenBy = async (run) => {
      const source = stringify({ name: "door", title: "Door", trigger: "manual", steps: [{ id: "one", run }] });
      return (await everyRole.api("POST", "/motions/validation", { source })).body.problems.map(({ rule }) => rule);
    };
    const unknown = await rulesBrokenBy("no_such_command");
    expect(unknown).toEqual(["command"]);
    for (const name of ROUTE_ONLY) expect(await rulesBrokenBy(name), name).toEqual(unknown);
  });

  it("runs through that route", async () => {
    expect((await everyRole.decide(decision.id, "approve")).body.state).toBe("approved");
  });
});

it("logs an upload that was refused as refused", async () => {
  expect((await acme.author.upload("no-such-document", "# Text")).status).toBe(404);
  const outcomes = () =>
    product.sql("select outcome from tenant.access_log where tenant_id = $1 and target = 'upload_document'", [acme.id]);
  await expect.poll(outcomes).toContainEqual({ outcome: "not_found" });
});
