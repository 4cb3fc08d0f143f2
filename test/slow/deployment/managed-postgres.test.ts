import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { pino } from "pino";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { Database } from "#db";
import { handOver, postgresAccount } from "../../../apps/cli/local/account.ts";
import { startCluster } from "../../../apps/cli/local/cluster.ts";
import { download } from "../../support/compliance/bundle.ts";
import { approved, filingsOf } from "../../support/compliance/filing.ts";
import { findPgBouncer, startPgBouncer } from "../../support/deployment/pgbouncer.ts";
import { listen } from "../../support/members/hosts.ts";
import { loopbackCertificate } from "../../support/network/tls.ts";
import { runCli } from "../../support/product/cli.ts";
import { operator, ownerEnv } from "../../support/product/operator.ts";
import { Product } from "../../support/product/product.ts";
import { query } from "../../support/services/database.ts";

const [certificate, another] = [loopbackCertificate(), loopbackCertificate()];
const product = new Product();
let dir: string;
let cluster;
let bouncer;

const verified = (url: string, { env } = certificate) =>
  `${url}?sslmode=verify-full&sslrootcert=${env.NODE_EXTRA_CA_CERTS}`;
const pooled = (url: string) => verified(bouncer.through(url));

/** As a provider would hand it over: TLS or nothing, and no way in for a superuser. */
async function startManagedPostgres() {
  cluster = await startCluster(dir);
  const files = {
    "server.crt": certificate.cert,
    "server.key": certificate.key,
    "pg_hba.conf": "host all postgres 127.0.0.1/32 reject\nhostssl all all 127.0.0.1/32 scram-sha-256\n",
  };
  for (const [name, content] of Object.entries(files)) {
    await writeFile(join(dir, "postgres", name), content, { mode: 0o600 });
    handOver(join(dir, "postgres", name), postgresAccount());
  }
  for (const setting of ["ssl = on", "fsync = off"]) await query(cluster.superuserUrl, `alter system set ${setting}`);
  await query(cluster.superuserUrl, "select pg_reload_conf()");
  await vi.waitFor(() => query(verified(cluster.ownerUrl), "select"), { timeout: 30_000 });
}

// The first run on a machine may have to install it.
beforeAll(async () => void (await findPgBouncer()), 600_000);

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), "countersign-managed-"));
  await startManagedPostgres();
  // Fewer connections than one replica opens, each handed to whoever is next.
  const settings = {
    default_pool_size: 4,
    server_round_robin: 1,
    client_tls_sslmode: "require",
    client_tls_cert_file: "server.crt",
    client_tls_key_file: "server.key",
    server_tls_sslmode: "verify-ca",
    server_tls_ca_file: "server.crt",
  };
  const files = { "server.crt": certificate.cert, "server.key": certificate.key };
  bouncer = await startPgBouncer([verified(cluster.ownerUrl), cluster.runtimeUrl], settings, files);
});

afterAll(async () => {
  await product.stop();
  await bouncer?.stop();
  await cluster?.stop();
  await rm(dir, { recursive: true, force: true });
  for (const one of [certificate, another]) one.remove();
});

it("migrates through PgBouncer, twice at once, and leaves no lock or setting on its connections", async () => {
  const env = { MIGRATION_DATABASE_URL: pooled(cluster.ownerUrl), DATABASE_URL: pooled(cluster.runtimeUrl) };
  const runs = await Promise.all([runCli(["migrate"], env), runCli(["migrate"], env)]);
  expect(runs.map(({ stdout, stderr }) => stdout.split(" ")[0] + stderr).sort()).toEqual(["Applied", "The"]);
  const state =
    "select current_setting('row_security') as on, (select count(*)::int from pg_locks where locktype = 'advisory') as locks";
  for (let connection = 0; connection < 4; connection++)
    expect(await query(env.MIGRATION_DATABASE_URL, state)).toEqual([{ on: "on", locks: 0 }]);
});

it("does not connect in the clear, or to a server that its authority did not sign for", async () => {
  const connect = (url: string) => {
    const db = new Database(url, pino({ level: "silent" }), 1);
    return db.ping().finally(() => db.close());
  };
  await connect(verified(cluster.runtimeUrl));
  await expect(connect(cluster.runtimeUrl)).rejects.toThrow("no encryption");
  await expect(connect(verified(cluster.runtimeUrl, another))).rejects.toThrow("self-signed certificate");
});

it("does the main job and its background jobs through PgBouncer, and is backed up over TLS", async () => {
  await product.start({ database: { runtimeUrl: pooled(cluster.runtimeUrl), drop() {} } });
  const [acme, globex] = await Promise.all([
    product.tenant({ cast: { reviewer: ["reviewer"] } }),
    product.tenant({ documents: false, cast: {} }),
  ]);
  await acme.admin.api("PUT", "/rules/file_compliance_pack", { runOnApproval: true });
  const host = await acme.admin.host();
  const heard = await listen(host, { resourcesListChanged: true });
  const { period } = await approved(host, acme.reviewer);
  await expect.poll(() => filingsOf(acme.admin, period)).toHaveLength(1);
  await expect.poll(() => heard.lists).toContain("resources");
  const [filed] = await filingsOf(acme.admin, period);
  expect(Object.keys((await download(acme.admin, filed.id)).files)).toContain("receipt.jws");
  expect((await acme.admin.get("/ledger/verification")).ok).toBe(true);

  // The two tenants' transactions take turns on the same few connections.
  const counts = Array.from(
    { length: 40 },
    async (_, turn) => (await [globex, acme][turn % 2].admin.get("/filings")).items.length,
  );
  expect(await Promise.all(counts)).toEqual(Array.from({ length: 40 }, (_, turn) => turn % 2));
  expect(product.replicas[0].log()).toContain("behind a pooler");
  expect(product.replicas[0].log()).not.toMatch(/"level":(40|50|"warn"|"error")/);

  const backup = join(dir, "backup.sql.gz");
  await operator(["backup", backup], await ownerEnv({ ownerUrl: verified(cluster.ownerUrl) }));
  expect(gunzipSync(await readFile(backup)).toString()).toContain(`${acme.id}\t${filed.id}\t${period}`);
});
