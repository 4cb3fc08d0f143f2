import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { refusalOf } from "../../support/members/hosts.ts";
import { useOwnProduct } from "../../support/product/product.ts";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
// Without the console, a build makes the server alone.
const SERVER =
  "apps/cli apps/connector apps/gateway packages migrations scripts package.json package-lock.json tsconfig.json";

const product = useOwnProduct({ replicas: 0 });

/** Does what each code block says, and gives the lines of code that a newcomer would have typed. */
async function follow(guide: string, copy: string, run): Promise<string[]> {
  const typed = [];
  const next = Number.parseInt((await readdir(join(copy, "migrations"))).sort().at(-1), 10) + 1;
  for (const [, language, block] of guide.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    const lines = block.trimEnd().split("\n");
    if (language === "sh") await run("sh", ["-ec", block]);
    else if (language === "diff") {
      const file = join(copy, lines.shift().slice(4));
      // What is added above the unchanged line goes to the top of the file.
      const at = lines.findIndex((line) => line.startsWith(" "));
      const added = lines.map((line) => line.slice(1));
      const changed = (await readFile(file, "utf8")).replace(added[at], added.slice(at).join("\n"));
      await writeFile(file, [...added.slice(0, at), changed].join("\n"));
    } else {
      const path = lines.shift().slice(3).replace("NNNN", String(next).padStart(4, "0"));
      await writeFile(join(copy, path), `${lines.join("\n")}\n`);
    }
    typed.push(...lines);
  }
  return typed;
}

it("takes a newcomer from a copied folder to a gated tool in under 60 lines", { timeout: 240_000 }, async () => {
  const copy = await mkdtemp(join(tmpdir(), "countersign-kit-"));
  onTestFinished(() => rm(copy, { recursive: true, force: true }));
  await Promise.all(SERVER.split(" ").map((path) => cp(join(ROOT, path), join(copy, path), { recursive: true })));
  await symlink(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const env = { PATH: process.env.PATH, ...product.env };
  const run = (program: string, args: string[], more = {}) =>
    promisify(execFile)(program, args, { cwd: copy, env: { ...env, ...more } }).catch((error) => {
      throw new Error(`${error.message}${error.stdout}`);
    });

  const typed = await follow(await readFile(join(ROOT, "docs/kits.md"), "utf8"), copy, run);
  expect(typed.length).toBeLessThan(60);
  const kitsOnly = { extends: "./tsconfig.json", include: ["packages/kits/kits.ts", "packages/**/*.d.ts"] };
  await writeFile(join(copy, "tsconfig.kits.json"), JSON.stringify(kitsOnly));
  await Promise.all([
    run("node_modules/.bin/tsc", ["-p", "tsconfig.kits.json"]),
    run(process.execPath, ["-e", 'import("./scripts/dist.mjs").then(({ build }) => build())']),
  ]);
  await run(process.execPath, ["dist/cli.js", "migrate"], { MIGRATION_DATABASE_URL: product.database.ownerUrl });

  const serve = ["dist/cli.js", "serve", "--port", new URL(product.origin).port];
  const server = spawn(process.execPath, serve, { cwd: copy, env, stdio: "ignore" });
  const exited = once(server, "close");
  onTestFinished(async () => {
    server.kill();
    await exited;
  });
  await expect.poll(async () => (await fetch(`${product.origin}/readyz`)).ok, { timeout: 60_000 }).toBe(true);

  const { admin, reviewer } = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  expect((await admin.api("PUT", "/kits/announcements", { enabled: true })).status).toBe(200);
  const host = await admin.host();
  const post = () => host.callTool({ name: "post_announcement", arguments: { text: "We move on Friday." } });
  const posted = () => product.sql("select id, text from tenant.announcements");

  const { code, approvalId } = refusalOf(await post());
  expect([code, await posted()]).toEqual(["approval_required", []]);
  expect((await reviewer.decide(approvalId, "approve")).body.state).toBe("approved");
  expect((await post()).structuredContent).toEqual({ id: approvalId });
  expect((await post())._meta["countersign/repeat"]).toBe(true);
  expect(await posted()).toEqual([{ id: approvalId, text: "We move on Friday." }]);
});
