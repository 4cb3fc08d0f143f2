import { readdir, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { useServer } from "../../support/conformance/client-scenario.ts";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { LEGACY, MODERN } from "../../support/members/hosts.ts";
import { launch } from "../../support/product/processes.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { startReceiver } from "../../support/upstreams/receiver.ts";

const COMMAND = fileURLToPath(new URL("../../support/conformance/client-command.mjs", import.meta.url));

/** Where the gateway must refuse to go on, and what it then tells the admin. */
const REFUSALS = {
  "auth/scope-retry-limit": "was asked for and did not get",
  "auth/resource-mismatch": "that of another resource",
  "auth/metadata-issuer-mismatch": "that of another issuer",
  "auth/iss-supported-missing": "as its issuer",
  "auth/iss-wrong-issuer": "as its issuer",
  "auth/iss-unexpected": "as its issuer",
  "auth/iss-normalized": "as its issuer",
};

const product = useOwnProduct({ env: { OUTBOUND_ALLOW: "127.0.0.1/32", LIMIT_REQUESTS_PER_MINUTE: "10000" } });
let tools;

beforeAll(async () => {
  tools = await findOutsideTools();
}, INSTALL_TIMEOUT_MS);

/** A host that accepts every form as it is, and fills in nothing. */
async function connectHost(admin, revision: string) {
  const versionNegotiation = revision === MODERN ? { mode: { pin: MODERN } } : undefined;
  const host = new Client({ name: "host", version: "1" }, { capabilities: { elicitation: {} }, versionNegotiation });
  host.setRequestHandler("elicitation/create", () => ({ action: "accept", content: {} }));
  const requestInit = { headers: { authorization: `Bearer ${await admin.hostToken()}` } };
  await host.connect(new StreamableHTTPClientTransport(new URL(admin.mcpUrl()), { requestInit }));
  return host;
}

it.each([
  [MODERN, 32],
  [LEGACY, 18],
])("passes the official conformance suite's client requirements for %s, all %i", async (revision, count) => {
  const [{ admin }, { home, env }] = await Promise.all([
    product.tenant({ documents: false, cast: {} }),
    createDesktop(),
  ]);
  const script = await realpath(tools.script("conformance"));
  const required = parse(await readFile(join(script, `../../requirements/${revision}.yaml`), "utf8")).client;

  // The suite starts every scenario at once. They take turns here, because one of them times a reconnection.
  const stops = {};
  let turn = Promise.resolve();
  const driver = await startReceiver(({ body }, response) => {
    const given = JSON.parse(body);
    if (!required.includes(given.scenario)) return response.writeHead(501).end("It is not a requirement.");
    turn = turn.then(async () => {
      const host = await connectHost(admin, revision);
      await useServer(admin, host, `server${required.indexOf(given.scenario)}`, given).catch(({ message }) => {
        stops[given.scenario] = message;
      });
      await host.close();
      response.writeHead(stops[given.scenario] ? 500 : 200).end(stops[given.scenario]);
    });
  });
  onTestFinished(driver.stop);

  const command = [tools.node, COMMAND, driver.url].map((part) => `"${part}"`).join(" ");
  const args = [
    "client",
    "--command",
    command,
    "--requirements",
    revision,
    "--timeout",
    "110000",
    "--output-dir",
    home,
  ];
  const suite = launch(tools.node, [script, ...args], { env, cwd: home });
  onTestFinished(async () => void (await suite.stop()));
  const status = await suite.ended;

  const files = await readdir(home, { recursive: true });
  const passed = [];
  const faults = [];
  for (const scenario of required) {
    const file = files.find((name) => new RegExp(`^${scenario}-\\d{4}-.*/checks.json$`).test(name));
    const checks = JSON.parse(await readFile(join(home, file), "utf8"));
    const bad = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    faults.push(...bad.map(({ id, description, errorMessage = description }) => `${scenario}, ${id}: ${errorMessage}`));
    if (bad.length === 0 && checks.some(({ status }) => status === "SUCCESS")) passed.push(scenario);
  }
  const refusals = Object.entries(REFUSALS).filter(([scenario]) => required.includes(scenario));
  expect({ faults, stops }).toEqual({
    faults: [],
    stops: Object.fromEntries(refusals.map(([scenario, words]) => [scenario, expect.stringContaining(words)])),
  });
  expect([passed.length, required.length, status]).toEqual([count, count, 0]);
});
