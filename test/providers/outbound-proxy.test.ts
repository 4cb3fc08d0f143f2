import { afterAll, expect, it } from "vitest";
import { startOutboundProxy } from "../support/network/outbound-proxy.ts";
import { loopbackCertificate } from "../support/network/tls.ts";
import { BANK } from "../support/product/gateway.ts";
import { useOwnProduct } from "../support/product/product.ts";
import { GATEWAY_ENV } from "../support/product/replica.ts";
import { startReceiver } from "../support/upstreams/receiver.ts";

const certificate = loopbackCertificate();
const answer = (_request, response) => response.writeHead(200, { connection: "close" }).end("ok");
const [proxy, bank, near] = await Promise.all([
  startOutboundProxy(),
  startReceiver(answer, certificate),
  startReceiver(answer, certificate),
]);
const variables = { https_proxy: new URL(proxy.url).host, NO_PROXY: `a.test, ${new URL(near.url).host}` };
const product = useOwnProduct({ replicas: 1, env: { ...GATEWAY_ENV, ...certificate.env, ...variables } });

afterAll(() => {
  for (const server of [proxy, bank, near]) server.stop();
  certificate.remove();
});

it("calls through the operator's proxy, and spends no approval on a write that the proxy refuses", async () => {
  const { admin, reviewer } = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  await admin.api("PUT", "/providers/near", { kind: "openapi", spec: BANK, baseUrl: near.url });
  expect([(await admin.api("POST", "/commands/near_echo", {})).status, proxy.asked]).toEqual([200, []]);

  await admin.api("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: bank.url });
  const pay = () => admin.api("POST", "/commands/bank_pay", { amount: 1 });
  const { approvalId } = (await pay()).body;
  await reviewer.decide(approvalId, "approve");
  proxy.refusal = 502;
  expect((await pay()).body.detail).toContain("The outbound proxy refused the connection (502).");
  expect((await admin.get(`/approvals/${approvalId}`)).state).toBe("approved");

  proxy.refusal = undefined;
  expect((await pay()).status).toBe(200);
  expect(proxy.asked.at(-1).target).toBe(new URL(bank.url).host);
  expect(bank.requests.filter(({ path }) => path === "/payments")).toHaveLength(1);
});

it("starts with a proxy that it cannot use, and says so without its password", async () => {
  const replica = await product.addReplica({ http_proxy: "socks5h://me:hidden-word@127.0.0.1:1080" });
  await expect.poll(() => replica.log()).toContain("HTTP_PROXY is ignored");
  expect(replica.log()).not.toContain("hidden-word");
});
