import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { gatewayOrigin, parseConnectorFile, readConnectorFile } from "./read.ts";

const ENV = { KEY: "from-outside-1", COUNTERSIGN_CONNECTOR_TOKEN: "token" };
const read = (entry, top = {}) => parseConnectorFile(JSON.stringify({ mcpServers: { one: entry }, ...top }), ENV);
const run = (entry) => read({ command: "server", ...entry });

it.each(["utf8", "utf16le"])("reads a host's file in %s, with a BOM, comments and trailing commas", (encoding) => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-file-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = `\uFEFF{ // "settings"\r
    "theme": "dark", "inputs": [],
    "servers": { "files": { "type": "stdio", "command": "npx", "args": ["a//b,]", 8080,], "autoApprove": [], /* , */ }, },
    "mcpServers": { "off": { "command": "\${UNSET}", "disabled": true }, "wiki": { "httpUrl": "http://wiki/mcp" } },
  }`;
  writeFileSync(join(folder, "mcp.json"), source, encoding);
  const { entries, notes } = readConnectorFile(join(folder, "mcp.json"), {});
  expect(entries).toMatchObject([
    { name: "wiki", type: "http", url: new URL("http://wiki/mcp") },
    { name: "files", args: ["a//b,]", "8080"], perMember: false, approvedOnly: [] },
  ]);
  expect(notes).toEqual(["files: these keys have no effect here: autoApprove."]);
});

it("fills in variables as each host writes them", () => {
  const args = [`\${KEY}`, `\${env:KEY}`, "$KEY", `\${UNSET:-else}`, "pa$KEY", "$UNSET"];
  expect(run({ args }).entries[0].args).toEqual([ENV.KEY, ENV.KEY, ENV.KEY, "else", "pa$KEY", "$UNSET"]);
});

it.each([
  "approvedonly",
  "approved_only",
  "aprovedOnly",
  "approveOnly",
  "requireApproval",
  "per_member",
  "perMembr",
  "perUser",
  "tenant",
])("refuses the key %s in an entry", (key) => {
  expect(() => run({ [key]: true })).toThrow(`one.${key} would have no effect`);
});

it.each([
  [() => read({ command: "a" }, { approvedOnly: ["write"] }), "approvedOnly would have no effect"],
  [() => read({ command: "a" }, { Tenant: "acme" }), "Tenant would have no effect"],
  [() => run({ options: { approvedOnly: ["write"] } }), "one.options.approvedOnly would have no effect"],
  [() => run({ env: { perMember: true } }), "one.env.perMember would have no effect"],
  [() => run({ approvedOnly: "write" }), "one.approvedOnly: Invalid input"],
  [() => run({ perMember: "true" }), "one.perMember: Invalid input"],
  [() => run({ cwd: `/data/\${member}` }), 'needs "perMember"'],
  [() => run({ env: { A: `\${UNSET}` } }), "one.env.A names the variable UNSET"],
  [() => run({ args: [`\${COUNTERSIGN_CONNECTOR_TOKEN}`] }), "which no server may have"],
  [() => read({ url: "http://erp", openapi: "erp.yaml", approvedOnly: ["pay"] }), "not checked for OpenAPI"],
  [() => read({ url: "http://wiki", perMember: true }), "no process to start"],
  [() => parseConnectorFile('{"a":{"approvedOnly":["a"],\n"approvedOnly":[]}}', {}), "Line 2 repeats the key"],
  [() => parseConnectorFile('{\n"KEY": hunter2}', {}), /^Line 2 is not valid JSON\.$/],
  [() => gatewayOrigin("--url", "http://gateway.example"), "--url must begin with https://"],
])("says what is wrong: %#", (attempt, message) => {
  expect(attempt).toThrow(message);
});

it("tells secrets from harmless values", () => {
  const env = {
    ...{ DEBUG: "true", PORT: "8080", NODE_ENV: "production", AWS_REGION: "us-east-1", ROOT: "/srv/files" },
    ...{ SINCE: "2026-07-28", PEER: "10.0.0.12:5432", SMTP: "mail.acme.example", ENABLED_TOOLS: "read_file" },
    ...{ KEY_FILE: "/run/key", API_URL: "https://api.example/v1", GREETING: "Good morning" },
    ...{
      PASSWORD: "simple",
      AWS_SECRET_ACCESS_KEY: "/wJalr+K7",
      ODD: "canary-71",
      DB: "postgres://app:p%40ssword@db/app",
    },
  };
  const args = [
    "-y",
    "@scope/server-2025-edition@1.0.0",
    "/srv",
    "--api-key",
    "flagged",
    "--token=joined",
    "redis://:in-url@cache",
  ];
  expect(new Set(run({ env, args }).secrets)).toEqual(
    new Set(["simple", "/wJalr+K7", "canary-71", "p%40ssword", "p@ssword", "flagged", "joined", "in-url"]),
  );
});

it("finds a secret inside a longer value", () => {
  const env = {
    OWN: `postgres://app:of-members@db/\${member}`,
    DATABASE: "Server=db;Password=in-a-string;",
    VAULT_SECRET_ID: "841771dc-11c9-bbc7-bcac-6a3945a69cd9",
  };
  const { secrets } = run({ env, args: ["--config", '{"apiKey": "in-json"}'], perMember: true });
  expect([...new Set(secrets)]).toEqual(["of-members", "in-a-string", env.VAULT_SECRET_ID, "in-json"]);
});

it("blanks each line of a private key, whatever its name", () => {
  const lines = ["MIIEvQIBADANBgkqhkiG9w0BAQEF", "AASCBKcwggSjAgEAAoIBAQC7VJTU"];
  const pem = ["-----BEGIN PRIVATE KEY-----", ...lines, "-----END PRIVATE KEY-----"].join("\n");
  for (const env of [{ APP_PEM: pem }, { APP_KEY: pem }, { ACCOUNT: JSON.stringify({ private_key: pem }) }])
    expect(run({ env }).secrets).toEqual(expect.arrayContaining(lines));
});

it.each(["{member}", "{{member}}", `\${member.id}`, "$member", "%MEMBER_ID%", "<memberId>"])(
  "refuses %s, with which all members would share one file",
  (id) => {
    expect(() => run({ perMember: true, env: { FILE: `/data/${id}.json` } })).toThrow("Write the member's id as");
  },
);
