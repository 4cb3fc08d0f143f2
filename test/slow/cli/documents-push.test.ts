import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { docx, pdf, xlsx } from "../../support/compliance/files.ts";
import { Browser } from "../../support/members/browser.ts";
import { runCli, startCli } from "../../support/product/cli.ts";
import { useProduct } from "../../support/product/product.ts";

const product = useProduct();

it("loads a folder, goes on after a failure, and says what it skipped", async () => {
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const home = mkdtempSync(join(tmpdir(), "countersign-push-"));
  const env = { HOME: home, XDG_CONFIG_HOME: home };
  const login = startCli(["login", admin.mcpUrl(), "--no-browser"], env);
  onTestFinished(() => {
    login.child.kill();
    rmSync(home, { recursive: true });
  });
  const [url] = await vi.waitUntil(() => /http\S+\/authorize\?\S+(?=\n)/.exec(login.stderr), { timeout: 60_000 });
  await fetch(await new Browser().authorize(new URL(url), admin));
  expect(await login.exited).toBe(0);

  const folder = join(home, "evidence");
  const files = {
    "01 Access Review (final).PDF": pdf([["x"]], { locked: true }),
    "RiskRegister.xlsm": xlsx({ Risks: [["id"], ["R-1"]] }),
    "~$RiskRegister.xlsm": "lock",
    ".DS_Store": "",
    "information_security_policy/v7.docx": docx(["Policy"]),
    "incident-log.md": "One",
    "Incident log.txt": "Another",
    "lunch.txt": "Soup",
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const { code, stdout, stderr } = await runCli(["documents", "push", folder, "--json"], env);
  expect(code).toBe(1);
  expect(stderr).toContain("[3/3] information-security-policy");
  expect(JSON.parse(stdout)).toMatchObject({
    uploaded: [{ slug: "risk-register" }, { slug: "information-security-policy" }],
    failed: [{ slug: "access-review", code: "unreadable_document" }],
    skipped: [
      { file: "lunch.txt", reason: expect.stringMatching(/^unmatched/) },
      { file: "Incident log.txt", reason: expect.stringMatching(/^ambiguous/) },
      { file: "incident-log.md", reason: expect.stringMatching(/^ambiguous/) },
    ],
  });

  rmSync(join(folder, "01 Access Review (final).PDF"));
  expect(await runCli(["documents", "push", folder], env)).toMatchObject({
    code: 0,
    stdout: "0 stored, 2 unchanged, 0 failed, 3 skipped.\n",
  });
});
