import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./checkout.mjs";
import { build, cli } from "./dist.mjs";
import { install } from "./install.mjs";

const SCHEMA_FILE = join(root, "docs/schema.sql");
const HEADER = "-- What the migrations add up to. `npm run schema` writes this file, and `npm run check` compares it.";

await install();
await build();
const schema = `${HEADER}\n\n${normalise(await dumpMigratedSchema())}\n`;

if (!process.argv.includes("--check")) {
  mkdirSync(dirname(SCHEMA_FILE), { recursive: true });
  writeFileSync(SCHEMA_FILE, schema);
} else if (spawnSync("diff", ["-u", SCHEMA_FILE, "-"], { input: schema, stdio: ["pipe", 2, 2] }).status === 0) {
  console.log("docs/schema.sql matches the migrations.");
} else {
  console.error("docs/schema.sql does not match the migrations. Run `npm run schema` and commit the result.");
  process.exitCode = 1;
}

/** @returns {Promise<string>} */
async function dumpMigratedSchema() {
  const { startCluster, findPostgres } = await importLocalPostgres();
  const dir = mkdtempSync(join(tmpdir(), "countersign-schema-"));
  let cluster;
  try {
    cluster = await startCluster(dir);
    execFileSync(process.execPath, [cli, "migrate"], {
      env: { MIGRATION_DATABASE_URL: cluster.ownerUrl, DATABASE_URL: cluster.runtimeUrl },
    });
    const { password, port, username } = new URL(cluster.ownerUrl);
    return execFileSync(
      join(await findPostgres(), "pg_dump"),
      ["--schema-only", "--no-owner", "--schema=tenant", "--schema=directory", "countersign"],
      { env: { PGHOST: "127.0.0.1", PGPORT: port, PGUSER: username, PGPASSWORD: password }, encoding: "utf8" },
    );
  } finally {
    await cluster?.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

// Node 20 runs no TypeScript. The bundle goes inside the checkout, where its npm imports resolve.
async function importLocalPostgres() {
  const outfile = join(root, `node_modules/.cache/countersign/local-${process.pid}.mjs`);
  const esbuild = await import("esbuild");
  await esbuild.build({
    stdin: {
      contents: 'export * from "./cluster.ts"; export * from "./programs.ts";',
      resolveDir: join(root, "apps/cli/local"),
    },
    outfile,
    bundle: true,
    packages: "external",
    format: "esm",
    platform: "node",
  });
  return import(pathToFileURL(outfile).href).finally(() => rmSync(outfile));
}

/** Removes what differs between versions of Postgres and between runs. @param {string} dump @returns {string} */
function normalise(dump) {
  return (
    dump
      .replace(/^(--|\\restrict |\\unrestrict |SET |SELECT pg_catalog\.set_config).*\n/gm, "")
      // Postgres 18 names NOT NULL constraints, and shows a name that is not the one it would choose now.
      .replace(/ CONSTRAINT \w+_not_null\d* NOT NULL/g, " NOT NULL")
      .replace(/\n{3,}/g, "\n\n")
      .trim()
  );
}
