import { execFile } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { root } from "../scripts/checkout.mjs";
import { CLI } from "../test/support/product/cli.ts";
import { createDatabase } from "../test/support/services/database.ts";
import { startProduct } from "./servers.ts";

const run = promisify(execFile);

/** The CLI of an earlier commit: that of the built checkout in BENCH_BEFORE_DIR, or else of a build that is kept. */
export async function earlierCli(byDefault: string): Promise<string> {
  if (process.env.BENCH_BEFORE_DIR) return resolve(process.env.BENCH_BEFORE_DIR, "dist/cli.js");
  const named = `${process.env.BENCH_BEFORE_COMMIT ?? byDefault}^{commit}`;
  const commit = (await run("git", ["rev-parse", "--verify", named], { cwd: root })).stdout.trim();
  const folder = join(tmpdir(), `countersign-bench-${process.getuid()}-${commit}`);
  const built = join(folder, ".built");
  if (!existsSync(built)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { mode: 0o700 });
    await run("git", ["archive", "--output", join(folder, "source.tar"), commit], { cwd: root });
    await run("tar", ["-xf", "source.tar"], { cwd: folder });
    // vitest sets NODE_ENV, which would change the build.
    await run(process.execPath, ["scripts/build.mjs"], { cwd: folder, env: { ...process.env, NODE_ENV: undefined } });
    writeFileSync(built, "");
  }
  return join(folder, "dist/cli.js");
}

/** Any build of the product, on a database that it has migrated itself, with one tenant and its admin. */
export async function startBuild(cli = CLI, options = {}) {
  const database = await createDatabase({ migrated: false });
  const operate = async (args: string[], env) =>
    (await run(process.execPath, [cli, ...args], { env: { PATH: process.env.PATH, ...env } })).stdout;
  await operate(["migrate"], { MIGRATION_DATABASE_URL: database.ownerUrl, DATABASE_URL: database.runtimeUrl });
  const started = await startProduct({ ...options, cli, database });
  const email = "admin@bench.example";
  const said = await operate(["tenants", "create", "bench", "--admin", email], started.product.env);
  return { ...started, admin: await started.product.join("bench", email, /http\S+\/invitations\/\S+/.exec(said)[0]) };
}
