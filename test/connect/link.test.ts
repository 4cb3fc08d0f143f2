import { randomUUID } from "node:crypto";
import { expect, it, onTestFinished } from "vitest";
import { TOKEN_REVOKED } from "#api";
import { toolInputDigest } from "#core";
import { startOutboundProxy } from "../support/network/outbound-proxy.ts";
import { loopbackCertificate } from "../support/network/tls.ts";
import { isRunning } from "../support/product/connector.ts";
import { scripted, startStandInGateway } from "../support/product/stand-in-gateway.ts";

const ANN = randomUUID();
const FILE = { mcpServers: { files: scripted({ approvedOnly: ["write"] }) } };

async function newGateway(certificate?) {
  const gateway = await startStandInGateway(certificate);
  onTestFinished(() => gateway.stop());
  return gateway;
}

it("connects and reads keys through a proxy, comes back with its sessions, and stops when revoked", async () => {
  const [{ key, cert, env, remove }, proxy] = [loopbackCertificate(), await startOutboundProxy()];
  onTestFinished(() => [remove(), proxy.stop()]);
  const gateway = await newGateway({ key, cert });
  const connector = await gateway.connect(FILE, { ...env, HTTPS_PROXY: proxy.url.replace("//", "//user:word@") });
  const ann = await gateway.client("files", ANN).initialized();
  const { pid } = await ann.value("about");
  gateway.socket.terminate();
  await connector.connected(2);
  const jwt = await gateway.sign({ server: "files", sub: ANN, tool: "write", input: toolInputDigest({}) });
  expect((await ann.call("write", {}, {}, { "countersign-approval": jwt })).status).toBe(200);
  const tunnel = { target: new URL(gateway.url).host, authorization: `Basic ${btoa("user:word")}` };
  expect(proxy.asked).toEqual([tunnel, tunnel, tunnel]);

  gateway.socket.close(TOKEN_REVOKED);
  expect(await connector.exited).toBe(1);
  expect(connector.log()).toContain("wrong or revoked");
  expect(isRunning(pid)).toBe(false);
});

it("stops on a wrong token, and on a gateway that is not the pinned one", async () => {
  const gateway = await newGateway();
  const stopped = async (connector) => `${await connector.exited} ${connector.log()}`;
  expect(await stopped(gateway.launch(FILE, {}, "wrong"))).toMatch(/^1 .*wrong or revoked/s);
  expect(await stopped(gateway.launch({ ...FILE, tenant: "other" }))).toMatch(/^1 .*pins the tenant other/s);
});

it("lets a call end after SIGTERM, and takes no new one", async () => {
  const gateway = await newGateway();
  const connector = await gateway.connect(FILE);
  const ann = await gateway.client("files", ANN).initialized();
  const helper = await ann.value("helper");
  ann.open({ method: "GET" });
  const asking = ann.start("ask");
  const { id } = await asking.next("elicitation/create");
  void connector.stop();
  await expect.poll(connector.log).toContain("Stopping");
  expect((await ann.call("about")).reason).toContain("is stopping");
  ann.post({ id, result: { action: "accept" } });
  expect((await asking.done).value()).toEqual({ action: "accept" });
  expect(await connector.exited).toBe(0);
  expect(isRunning(helper)).toBe(false);
});
