import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { Browser } from "../../support/members/browser.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();

it("signs the CLI in with a code that is typed into a browser elsewhere", async () => {
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const env = { XDG_CONFIG_HOME: await mkdtemp(join(tmpdir(), "countersign-device-")) };
  const login = startCli(["login", admin.mcpUrl(), "--device"], env);
  onTestFinished(async () => {
    login.child.kill();
    await rm(env.XDG_CONFIG_HOME, { recursive: true, force: true });
  });
  const shown = () => /^ {2}(http\S+)\n[\s\S]*^ {2}(\S+)\n/m.exec(login.stderr);
  const [, address, code] = await vi.waitUntil(shown, { timeout: 30_000 });
  expect(address).toBe(`${product.origin}/device`);

  const browser = new Browser();
  const xsrf = /name="xsrf" value="([^"]+)"/.exec((await browser.open(address)).html)[1];
  let page = await browser.open(address, { xsrf, confirm: "yes", user_code: code });
  page = await browser.open(page.url, { email: admin.email, password: admin.password });
  if (page.html.includes("<form")) page = await browser.open(page.url, {});
  expect(page.html).toContain("The device is connected");

  expect(await login.exited).toBe(0);
  expect(JSON.parse((await runCli(["whoami", "--json"], env)).stdout).email).toBe(admin.email);
});
