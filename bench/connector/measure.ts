import { expect, onTestFinished, test } from "vitest";
import { LEGACY, MODERN } from "../../test/support/members/hosts.ts";
import { startConnector } from "../../test/support/product/connector.ts";
import { ECHO_AS_READ, echoing, echoOnStdio, startMcpProxy } from "../echo.ts";
import { interleave } from "../load.ts";
import { reportRounds, score } from "../report.ts";
import { startProduct } from "../servers.ts";

test.each([MODERN, LEGACY])("a tool call to a stdio server, in %s", async (era) => {
  const { product } = await startProduct();
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const { body } = await admin.api("POST", "/connectors", { name: "office" });
  const connector = await startConnector(product.origin, body.token, { mcpServers: { echo: echoOnStdio(era) } });
  onTestFinished(async () => void (await connector.stop()));
  const place = { kind: "mcp", connector: "office", server: "echo" };
  const registration = { ...place, ...ECHO_AS_READ };
  expect((await admin.api("PUT", "/providers/upstream", registration)).status).toBe(200);
  const token = await admin.hostToken();
  const peer = await startMcpProxy(era);

  const calling = (url: string) => echoing(era, url, token);
  const figures = await interleave({
    countersign: await calling(admin.mcpUrl()),
    "mcp-proxy": await calling(`${peer.url}/mcp`),
  });
  reportRounds(figures);
  const ratio = figures.countersign.perSecond / figures["mcp-proxy"].perSecond;
  score(`Calls a second through a connector, to mcp-proxy's (${era.slice(0, 4)})`, ratio, { least: 0.5 });
});
