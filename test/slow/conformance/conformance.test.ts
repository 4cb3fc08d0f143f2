import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { findOutsideTools, INSTALL_TIMEOUT_MS } from "../../support/conformance/outside-tools.ts";
import { createDesktop, signInAt } from "../../support/members/desktop.ts";
import { register } from "../../support/members/oauth.ts";
import { freePort } from "../../support/product/ports.ts";
import { launch } from "../../support/product/processes.ts";
import { useOwnProduct } from "../../support/product/product.ts";

const product = useOwnProduct();
let tools;

beforeAll(async () => {
  tools = await findOutsideTools();
}, INSTALL_TIMEOUT_MS);

async function checksIn(folder: string) {
  const reports = (await readdir(folder, { recursive: true })).filter((path) => path.endsWith("checks.json"));
  const checks = await Promise.all(reports.map(async (path) => JSON.parse(await readFile(join(folder, path), "utf8"))));
  return checks
    .flat()
    .map(({ id, status, errorMessage }) => ({ id, status, errorMessage }))
    .sort((a, b) => a.id.localeCompare(b.id));
}

it("passes every authorization-server check of the official conformance suite", async () => {
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const { home, env } = await createDesktop();
  const port = await freePort();
  const { client_id } = await register(product.origin, { redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  const args = [
    ...["authorization", "--url", product.origin, "--resource", admin.mcpUrl()],
    ...[`--client-id=${client_id}`, "--port", String(port), "--output-dir", home],
  ];
  const suite = launch(tools.node, [tools.script("conformance"), ...args], { env, cwd: home });
  onTestFinished(async () => void (await suite.stop()));

  const address = () => /^(http\S+code_challenge=\S+)\n/m.exec(suite.stdout())?.[1];
  await vi.waitUntil(() => address() || suite.child.exitCode !== null, { timeout: 60_000 });
  expect(address(), suite.stdout() + suite.stderr()).toBeDefined();
  await signInAt(address(), admin);
  const status = await suite.ended;

  // The suite ends with 0 after a warning or a skipped check too, so each check is named.
  expect(await checksIn(home)).toEqual([
    { id: "authorization-code-grant", status: "SUCCESS" },
    { id: "authorization-server-metadata", status: "SUCCESS" },
    { id: "authorization-server-metadata-cimd", status: "SUCCESS" },
  ]);
  expect(status).toBe(0);
});
