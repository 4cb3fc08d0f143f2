import { readdir, readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { startConformanceUpstream } from "../../support/conformance/conformance-upstream.ts";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { LEGACY, MODERN, textOf } from "../../support/members/hosts.ts";
import { startTokenRelay } from "../../support/network/token-relay.ts";
import { freePort } from "../../support/product/ports.ts";
import { launch } from "../../support/product/processes.ts";
import { useOwnProduct } from "../../support/product/product.ts";

const product = useOwnProduct({ env: { OUTBOUND_ALLOW: "127.0.0.1/32" } });
let [tools, admin, upstream, relay] = [];

async function register(name: string, settings) {
  const { status, body } = await admin.api("PUT", `/providers/${name}`, { kind: "mcp", ...settings });
  expect(status, JSON.stringify(body)).toBeLessThan(300);
}

beforeAll(async () => {
  [tools, { admin }, upstream] = await Promise.all([
    findOutsideTools(),
    product.tenant({ documents: false, cast: {} }),
    startConformanceUpstream(),
  ]);
  await register("fixture", { url: upstream.url, namespace: "", effects: { "*": "write" } });
  relay = await startTokenRelay(product.origin, await admin.hostToken());
}, INSTALL_TIMEOUT_MS);

afterAll(async () => {
  relay?.stop();
  await upstream?.stop();
});

/** The suite runs these with the requirements for 2026, and does not count them among those. */
const FURTHER = [
  "tasks-lifecycle",
  "tasks-capability-negotiation",
  "tasks-wire-fields",
  "tasks-request-state-removal",
  "tasks-mrtr-input",
  "tasks-request-headers",
  "tasks-dispatch-and-envelope",
  "tasks-status-notifications",
  "tasks-required-task-error",
  "tasks-mrtr-composition",
  "http-custom-header-server-validation",
];

it.each([
  // The suite skips the one check of tasks-status-notifications, whatever the server does.
  [MODERN, 37, FURTHER, ["tasks-status-notifications"]],
  [LEGACY, 30, [], []],
])(
  "passes the official conformance suite's server requirements for %s, all %i",
  async (revision, count, further, skipped) => {
    const { home, env } = await createDesktop();
    const script = await realpath(tools.script("conformance"));
    const args = ["server", "--url", admin.mcpUrl(relay.url), "--requirements", revision, "--output-dir", home];
    const suite = launch(tools.node, [script, ...args], { env, cwd: home });
    onTestFinished(async () => void (await suite.stop()));
    const status = await suite.ended;

    const required = parse(await readFile(join(script, `../../requirements/${revision}.yaml`), "utf8")).server;
    const folders = await readdir(home);
    const unproven = [];
    const faults = [];
    for (const scenario of [...required, ...further]) {
      const folder = folders.find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
      const checks = JSON.parse(await readFile(join(home, folder, "checks.json"), "utf8"));
      // The suite ends with 0 after a warning too.
      const bad = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
      faults.push(...bad.map(({ id, errorMessage }) => `${scenario}, ${id}: ${errorMessage}`));
      if (!checks.some(({ status }) => status === "SUCCESS")) unproven.push(scenario);
    }
    expect(faults).toEqual([]);
    expect([unproven, required.length, status]).toEqual([skipped, count, 0]);
  },
);

it.each([
  ["streamableHttp", "/mcp", MODERN],
  ["sse", "/sse", LEGACY],
])("serves server-everything over %s", async (transport, path, era) => {
  const port = await freePort();
  const server = launch(tools.node, [tools.script("mcp-server-everything"), transport], { env: { PORT: port } });
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  await vi.waitUntil(() => server.stderr().includes(`port ${port}`), { timeout: 60_000 });
  await register("all", { url: `http://127.0.0.1:${port}${path}`, effects: { "*": "read" } });
  onTestFinished(() => admin.api("DELETE", "/providers/all"));
  const host = await admin.host({ era });
  const call = (name: string, args = {}) => host.callTool({ name: `all_${name}`, arguments: args });

  expect(textOf(await call("echo", { message: "hello" }))).toBe("Echo: hello");
  expect((await call("get-tiny-image")).content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
  expect((await call("get-structured-content", { location: "Chicago" })).structuredContent.temperature).toBe(36);
  const { uri } = (await call("get-resource-links", { count: 2 })).content.at(-1);
  expect(uri).toBe("all+demo://resource/dynamic/text/2");
  expect((await host.readResource({ uri })).contents).toMatchObject([
    { uri, text: expect.stringMatching(/^Resource 2/) },
  ]);
  expect((await host.listResources()).resources.map(({ uri }) => uri)).toContain(
    "all+demo://resource/static/document/features.md",
  );
  const prompt = await host.getPrompt({ name: "all_args-prompt", arguments: { city: "Oslo" } });
  expect(prompt.messages[0].content.text).toContain("Oslo");
  const ref = { type: "ref/prompt", name: "all_completable-prompt" };
  const { completion } = await host.complete({ ref, argument: { name: "department", value: "E" } });
  expect(completion.values).toEqual(["Engineering"]);
});
