import { test } from "vitest";
import { LEGACY, MODERN } from "../../test/support/members/hosts.ts";
import { documentOf, hostOf, SLUG, URI } from "../calls.ts";
import { interleave, saturate } from "../load.ts";
import { reportRounds, score } from "../report.ts";
import { startPeer, startProduct } from "../servers.ts";

const TEXT = documentOf(8_192);

test.each([MODERN, LEGACY])("an authorised read of an 8 KB resource, in %s", async (era) => {
  const { product } = await startProduct();
  const { admin } = await product.tenant({ documents: false, cast: {} });
  await admin.upload(SLUG, TEXT);
  const token = await admin.hostToken();
  const JWKS = await (await fetch(`${product.origin}/jwks`)).text();
  const textbook = await startPeer("sdk-server.mjs", { URI, JWKS, DATABASE_URL: product.env.DATABASE_URL });
  const memory = await startPeer("sdk-server.mjs", { URI, TEXT });

  const reading = async (url: string) => {
    const host = await hostOf(era, url, token);
    const next = () => host("resources/read", { uri: URI }, ({ contents }) => contents[0].text === TEXT);
    return () => saturate({ url: new URL(url).origin, next }, 32, 3);
  };
  const figures = await interleave({
    countersign: await reading(admin.mcpUrl()),
    textbook: await reading(`${textbook.url}/mcp`),
    memory: await reading(`${memory.url}/mcp`),
    // It does not speak 2026-07-28.
    ...(era === LEGACY && { kept: await reading(`${(await startPeer("session-server.mjs", { URI, TEXT })).url}/mcp`) }),
  });
  reportRounds(figures);
  const { perSecond } = figures.countersign;
  const year = era.slice(0, 4);
  score(`Reads a second, to the textbook build's (${year})`, perSecond / figures.textbook.perSecond, { least: 4 });
  score(`Reads a second, to an McpServer made for each (${year})`, perSecond / figures.memory.perSecond, {
    least: 1.5,
  });
  if (figures.kept)
    score("Reads a second, to a 1.x McpServer kept for a session", perSecond / figures.kept.perSecond, { least: 1.5 });
});
