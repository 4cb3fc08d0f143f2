import { describe, expect, it } from "vitest";
import { assemble } from "../../support/compliance/filing.ts";
import { runCli } from "../../support/product/cli.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { createDatabase, query } from "../../support/services/database.ts";
import { prepareDisk, setUnwritable } from "../faults/harness/unwritable.ts";

const product = useOwnProduct();

describe("a replica refuses to start, naming the variable,", () => {
  it.each([
    [{ DATABASE_URL: "" }, "DATABASE_URL: is not set"],
    [{ SECRET_KEY: "too-short" }, "SECRET_KEY: must be at least 32"],
    [{ SECRET_KEY: "x".repeat(40) }, "SECRET_KEY is not the key"],
    [{ PUBLIC_URL: "http://countersign.example" }, "PUBLIC_URL: must be https"],
    [{ PUBLIC_URL: "countersign.example/path" }, "PUBLIC_URL: must be an origin"],
    [{ REDIS_URL: "localhost:6379" }, "REDIS_URL"],
    [{ LIMIT_STREAMS: "many" }, "LIMIT_STREAMS: must be a whole number"],
  ])("with %j", async (env, message) => {
    const { code, stderr } = await runCli(["serve"], { ...product.env, ...env });
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).not.toContain("too-short");
  });

  it("as the owner or a superuser", async () => {
    for (const DATABASE_URL of [product.database.ownerUrl, product.database.superuserUrl]) {
      expect((await runCli(["serve"], { ...product.env, DATABASE_URL })).stderr).toContain("DATABASE_URL is not safe");
    }
  });

  it("before the migration, which can then run twice at once", async () => {
    const fresh = await createDatabase({ migrated: false });
    const before = await runCli(["serve"], { ...product.env, DATABASE_URL: fresh.ownerUrl });
    expect(before.stderr).toContain("countersign migrate");
    const env = { MIGRATION_DATABASE_URL: fresh.ownerUrl, DATABASE_URL: fresh.runtimeUrl };
    const runs = await Promise.all([runCli(["migrate"], env), runCli(["migrate"], env)]);
    expect(runs.map(({ stdout }) => stdout.split(" ")[0]).sort()).toEqual(["Applied", "The"]);
    await fresh.drop();
  });
});

it("logs requests with their request and tenant ids, and no content", async () => {
  const acme = await product.tenant({ cast: {} });
  await assemble(await acme.admin.host(), { narrative: "confidential-words" });
  await acme.admin.upload("risk-register", "{confidential-words", { type: "application/json" });
  const { headers } = await acme.admin.upload("risk-register", "confidential-words");
  const [{ log }] = product.replicas;
  const lineOf = () =>
    log()
      .split("\n")
      .find((line) => line.includes(headers.get("x-request-id")));
  await expect.poll(lineOf).toBeDefined();
  expect(JSON.parse(lineOf())).toMatchObject({
    tenantId: acme.id,
    method: "PUT",
    route: "/api/v1/documents/:slug",
    status: 200,
  });
  expect(log()).not.toContain("confidential");
});

it("is alive but not ready while Postgres refuses it, and recovers unaided", async () => {
  const { role, superuserUrl } = product.database;
  const name = new URL(superuserUrl).pathname.slice(1);
  const elsewhere = superuserUrl.replace(`/${name}`, "/postgres");
  const status = async (path) => (await fetch(product.origin + path)).status;
  await query(elsewhere, `alter database ${name} connection limit 0`);
  await query(elsewhere, "select pg_terminate_backend(pid) from pg_stat_activity where usename = $1", [role]);
  await expect.poll(() => status("/readyz")).toBe(503);
  expect(await status("/healthz")).toBe(200);
  await query(elsewhere, `alter database ${name} connection limit -1`);
  await expect.poll(() => status("/readyz")).toBe(200);
});

it("is not ready while Postgres is read-only, and gives up the connections that were refused", async () => {
  const { role, superuserUrl } = product.database;
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const readiness = async () => (await fetch(`${product.origin}/readyz`)).status;
  // As after a failover, the connections of this time stay read-only when new ones no longer are.
  await query(superuserUrl, `alter role ${role} set default_transaction_read_only = on`);
  await query(superuserUrl, "select pg_terminate_backend(pid) from pg_stat_activity where usename = $1", [role]);
  await expect.poll(async () => (await admin.api("GET", "/documents")).status).toBe(200);
  expect(await readiness()).toBe(503);
  expect((await admin.get("/ledger/checkpoint")).root).toHaveLength(64);
  const { status, headers } = await admin.upload("risk-register", "# Refused");
  expect([status, headers.get("retry-after")]).toEqual([503, "2"]);
  await Promise.all(Array.from({ length: 8 }, () => admin.api("GET", "/documents")));

  await query(superuserUrl, `alter role ${role} reset default_transaction_read_only`);
  await expect.poll(async () => (await admin.upload("risk-register", "# Taken")).status).toBe(200);
  await expect.poll(readiness).toBe(200);
});

it("is not ready after a write found the disk full", async () => {
  const { admin } = await product.tenant({ documents: false, cast: {} });
  await prepareDisk(product);
  await setUnwritable(product, "full", true);
  expect((await admin.upload("risk-register", "# No room")).status).toBe(503);
  expect((await fetch(`${product.origin}/readyz`)).status).toBe(503);
  await setUnwritable(product, "full", false);
  await expect.poll(async () => (await fetch(`${product.origin}/readyz`)).status).toBe(200);
});

it("describes its API", async () => {
  const { openapi, paths } = await (await fetch(`${product.origin}/api/openapi.json`)).json();
  expect(openapi).toBe("3.1.0");
  expect(Object.keys(paths).every((path) => path.startsWith("/api/v1/"))).toBe(true);
  expect(
    paths["/api/v1/approvals/{id}/decisions"].post.requestBody.content["application/json"].schema.required,
  ).toEqual(["decision", "digest"]);
});
