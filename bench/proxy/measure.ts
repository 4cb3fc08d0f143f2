import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../apps/cli/local/programs.ts";
import { LEGACY, MODERN } from "../../test/support/members/hosts.ts";
import { ECHO_AS_READ, echoing, startMcpProxy } from "../echo.ts";
import { interleave } from "../load.ts";
import { reportRounds, score } from "../report.ts";
import { peerFile, startPeer, startProduct, startServer } from "../servers.ts";

async function startFastMcp(UPSTREAM: string) {
  const program = await findProgram({
    id: "fastmcp",
    title: "FastMCP",
    executables: ["fastmcp"],
    packages: { conda: "fastmcp=3.1.0" },
  });
  const command = [join(dirname(program), "python"), peerFile("fastmcp_proxy.py")];
  return startServer(() => command, { UPSTREAM, FASTMCP_CHECK_FOR_UPDATES: "off" });
}

test.each([MODERN, LEGACY])("a proxied tool call, in %s", async (era) => {
  const UPSTREAM = `${(await startPeer("upstream.mjs", { REVISION: era })).url}/mcp`;
  const { product } = await startProduct();
  const { admin } = await product.tenant({ documents: false, cast: {} });
  const registration = { kind: "mcp", url: UPSTREAM, ...ECHO_AS_READ };
  expect((await admin.api("PUT", "/providers/upstream", registration)).status).toBe(200);
  const token = await admin.hostToken();
  const library = await startPeer("mcp-proxy.mjs", { UPSTREAM });
  const command = await startMcpProxy(era);

  const calling = (url: string) => echoing(era, url, token);
  const figures = await interleave({
    countersign: await calling(admin.mcpUrl()),
    "mcp-proxy": await calling(`${library.url}/mcp`),
    "mcp-proxy, upstream on stdio": await calling(`${command.url}/mcp`),
    // It does not speak 2026-07-28.
    ...(era === LEGACY && { FastMCP: await calling(`${(await startFastMcp(UPSTREAM)).url}/mcp`) }),
  });
  reportRounds(figures);
  const { countersign: ours, "mcp-proxy": theirs } = figures;
  const year = era.slice(0, 4);
  score(`Proxied calls a second, to mcp-proxy's (${year})`, ours.perSecond / theirs.perSecond, { least: 1.5 });
  score(`p99 of a proxied call, to mcp-proxy's (${year})`, ours.p99 / theirs.p99, { most: 1 });
  const overStdio = figures["mcp-proxy, upstream on stdio"];
  score(`Calls a second, to mcp-proxy's over stdio (${year})`, ours.perSecond / overStdio.perSecond, { least: 1.5 });
  score(`p99, to mcp-proxy's over stdio (${year})`, ours.p99 / overStdio.p99, { most: 1 });
});
