import { expect, onTestFinished, test } from "vitest";
import { LEGACY, MODERN } from "../../test/support/members/hosts.ts";
import { startConnector } from "../../test/support/product/connector.ts";
import { hostOf } from "../calls.ts";
import { interleave, saturate } from "../load.ts";
import { reportRounds, score } from "../report.ts";
import { peerFile, startProduct, startServer } from "../servers.ts";

const POLICY = {
  rules: [
    { name: "admins", who: "'admin' in member.roles", access: "allow" },
    { name: "short", require: "size(input.text) < 1000" },
  ],
};

test.each([MODERN, LEGACY])("a tool call to a stdio server, in %s", async (era) => {
  const server = { command: process.execPath, args: [peerFile("upstream.mjs")], env: { REVISION: era } };
  const { product } = await startProduct();
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const { body } = await admin.api("POST", "/connectors", { name: "office" });
  const connector = await startConnector(product.origin, body.token, { mcpServers: { echo: server } });
  onTestFinished(async () => void (await connector.stop()));
  const place = { kind: "mcp", connector: "office", server: "echo" };
  const registration = { ...place, namespace: "", effects: { echo: "read" }, policy: POLICY };
  expect((await admin.api("PUT", "/providers/upstream", registration)).status).toBe(200);
  const token = await admin.hostToken();
  const peer = await startServer(
    (port) => [
      ...[process.execPath, peerFile("node_modules/.bin/mcp-proxy"), "--host", "127.0.0.1", "--port", String(port)],
      ...["--upstreamProtocol", "auto", "--", server.command, ...server.args],
    ],
    { PORT: "", ...server.env },
  );

  let calls = 0;
  const calling = async (url: string) => {
    const host = await hostOf(era, url, token);
    const next = () => {
      const text = `call ${++calls}`;
      return host("tools/call", { name: "echo", arguments: { text } }, ({ content }) => content[0].text === text);
    };
    return () => saturate({ url: new URL(url).origin, next }, 16, 3);
  };
  const figures = await interleave({
    countersign: await calling(admin.mcpUrl()),
    "mcp-proxy": await calling(`${peer.url}/mcp`),
  });
  reportRounds(figures);
  const ratio = figures.countersign.perSecond / figures["mcp-proxy"].perSecond;
  score(`Calls a second through a connector, to mcp-proxy's (${era.slice(0, 4)})`, ratio, { least: 0.5 });
});
