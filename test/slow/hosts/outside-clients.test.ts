import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, expect, it, onTestFailed, onTestFinished, vi } from "vitest";
import { ask, assemble, file, filingsOf } from "../../support/compliance/filing.ts";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { createDesktop } from "../../support/members/desktop.ts";
import { freePort } from "../../support/product/ports.ts";
import { launch } from "../../support/product/processes.ts";
import { useOwnProduct } from "../../support/product/product.ts";

const product = useOwnProduct();
let tools;
let acme;

beforeAll(async () => {
  [tools, acme] = await Promise.all([
    findOutsideTools(),
    product.tenant({ cast: { author: ["author"], reviewer: ["reviewer"] } }),
  ]);
}, INSTALL_TIMEOUT_MS);

/** A host that declares tasks makes one call, which ends once the reviewer has decided. Any other calls again. */
async function finishFiling(host, { asTask = false } = {}) {
  const { reviewer } = acme;
  const draft = await assemble(host, { narrative: "## Summary\n\nA quiet quarter." });
  const waiting = asTask && file(host, draft);
  const opened = async () => (await reviewer.get("/approvals?state=pending")).items[0]?.id;
  const approvalId = asTask ? await vi.waitUntil(opened, { timeout: 60_000, interval: 200 }) : await ask(host, draft);
  expect(await filingsOf(reviewer, draft.period)).toEqual([]);
  expect((await reviewer.decide(approvalId, "approve")).body.state).toBe("approved");
  const { structuredContent: filed } = await (waiting || file(host, draft));
  expect(filed).toMatchObject({ digest: draft.digest, approvers: [{ email: reviewer.email }] });
  expect(await filingsOf(reviewer, draft.period)).toMatchObject([{ id: filed.filing_id }]);
}

it("mcp-remote signs in from the URL alone, and a stdio host files through it", async () => {
  const desktop = await createDesktop();
  const transport = new StdioClientTransport({
    command: tools.node,
    args: [tools.script("mcp-remote"), acme.author.mcpUrl(), String(await freePort())],
    env: desktop.env,
    cwd: desktop.home,
    stderr: "pipe",
  });
  const log = [];
  transport.stderr.on("data", (chunk) => log.push(chunk));
  onTestFailed(() => console.error(log.join("")));
  const host = new Client({ name: "stdio-host", version: "1.0.0" });
  onTestFinished(() => host.close());

  await Promise.all([host.connect(transport), desktop.signIn(acme.author)]);
  expect((await host.listTools()).tools.map(({ name }) => name)).toContain("file_compliance_pack");
  await finishFiling(host);
  expect(await desktop.opened()).toHaveLength(1);
});

it.each(["legacy", "modern"])("the Inspector signs in from the URL alone, and files, in its %s era", async (era) => {
  const desktop = await createDesktop();
  const env = {
    ...desktop.env,
    // Lets it sign in with no terminal. The browser that it opens is the desktop's.
    MCP_AUTO_OPEN_ENABLED: "true",
    MCP_OAUTH_CALLBACK_URL: `http://127.0.0.1:${await freePort()}/oauth/callback`,
    // The default is the user's keychain.
    MCP_INSPECTOR_SECRET_STORE: "file",
  };
  // Each call is a process of its own, which has only what the first one stored.
  async function inspect(...args: string[]) {
    const target = ["--cli", acme.author.mcpUrl(), "--protocol-era", era, "--format", "json"];
    const running = launch(tools.node, [tools.script("mcp-inspector"), ...target, ...args], { env, cwd: desktop.home });
    onTestFinished(async () => void (await running.stop()));
    const line = await running.firstLine();
    return { status: await running.ended, ...JSON.parse(line) };
  }

  // With --strict it fails on any tool schema that it judges unportable.
  const [listed] = await Promise.all([inspect("--method", "tools/list", "--strict"), desktop.signIn(acme.author)]);
  expect(listed.status).toBe(0);
  expect(listed.result.tools.map(({ name }) => name)).toContain("file_compliance_pack");
  await finishFiling(
    {
      callTool: async ({ name, arguments: input }) =>
        (await inspect("--method", "tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(input)))
          .result,
    },
    { asTask: era === "modern" },
  );
  expect(await desktop.opened()).toHaveLength(1);
});
