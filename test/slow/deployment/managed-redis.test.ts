import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { openRedis } from "#db";
import { loopbackCertificate } from "../../support/network/tls.ts";
import { freePort } from "../../support/product/ports.ts";
import { launch } from "../../support/product/processes.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { findRedis } from "../../support/services/programs.ts";

const product = useOwnProduct();

it("names the host when it connects over TLS", async () => {
  const { key, cert, remove } = loopbackCertificate();
  const names = [];
  const SNICallback = (name, done) => done(null, void names.push(name));
  const server = createServer({ key, cert, SNICallback }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const redis = openRedis(`rediss://localhost:${server.address().port}`, { family: 4 });
  onTestFinished(() => void [redis.disconnect(), server.close(), remove()]);
  await expect.poll(() => names).toContain("localhost");
});

it("says so when REDIS_URL names a Redis Cluster, and serves all the same", async () => {
  const [dir, port, busPort] = [
    await mkdtemp(join(tmpdir(), "countersign-cluster-")),
    await freePort(),
    await freePort(),
  ];
  const settings = { bind: "127.0.0.1", port, "cluster-enabled": "yes", "cluster-port": busPort };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = launch(await findRedis(), flags, { cwd: dir });
  const client = openRedis(`redis://127.0.0.1:${port}`, {});
  onTestFinished(async () => {
    client.disconnect();
    await server.stop("SIGKILL");
    await rm(dir, { recursive: true });
  });
  await client.call("cluster", "addslotsrange", 0, 16_383);
  await expect.poll(() => client.call("cluster", "info")).toContain("cluster_state:ok");

  const replica = await product.addReplica({ REDIS_URL: `redis://127.0.0.1:${port}` });
  await expect.poll(replica.log).toContain("REDIS_URL names a Redis Cluster, which is not supported");
  expect((await fetch(`${replica.url}/readyz`)).status).toBe(200);
  expect(product.replicas[0].log()).not.toContain("REDIS_URL");
});
