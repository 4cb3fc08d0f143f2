import { expect, it, onTestFinished } from "vitest";
import { download } from "../support/compliance/bundle.ts";
import { approved, file } from "../support/compliance/filing.ts";
import { LEGACY, modernRequest, post } from "../support/members/hosts.ts";
import { BANK } from "../support/product/gateway.ts";
import { operator } from "../support/product/operator.ts";
import { useOwnProduct } from "../support/product/product.ts";
import { startHttpService } from "../support/upstreams/http-service.ts";
import { McpUpstream } from "../support/upstreams/mcp-upstream.ts";

const product = useOwnProduct({ replicas: 1, env: { OUTBOUND_ALLOW: "127.0.0.1" } });

/** Of so many MiB, with what JSON must escape. Its words are too short to take long to index. */
const textOf = (mib: number, title: string) => `${title}\n${`"${"=".repeat(1_000)}" \\ é語😀\n`.repeat(mib * 1_024)}`;

async function tenantWith(texts: Record<string, string>) {
  const tenant = await product.tenant({ documents: false, cast: {} });
  for (const [slug, text] of Object.entries(texts)) {
    await tenant.admin.api("PUT", `/library/${slug}`, { title: slug });
    expect((await tenant.admin.upload(slug, text, { type: "text/plain" })).status).toBe(200);
  }
  const uris = Object.fromEntries((await tenant.admin.get("/library")).items.map(({ slug, uri }) => [slug, uri]));
  const token = await tenant.admin.hostToken();
  const begin = (slug: string, query = "") =>
    post(tenant.admin.mcpUrl(), token, modernRequest("resources/read", { uri: uris[slug] + query }));
  const read = async (slug: string, query?: string) =>
    (await (await begin(slug, query)).json()).result.contents[0].text;
  return { ...tenant, uris, token, begin, read };
}

it("holds a tenant's large reads and uploads to its share until a stalled reader goes, and nobody else's", async () => {
  // The first is more than the sockets between us can take.
  const texts = { first: textOf(20, "First"), second: textOf(2, "Second") };
  const [noisy, quiet] = await Promise.all([tenantWith(texts), tenantWith({ second: texts.second })]);
  const use = async (...settings: string[]) =>
    (await operator(["tenants", "limits", noisy.slug, ...settings], product.env)).limits.find(
      ({ name }) => name === "inFlightMib",
    );
  await use("inFlightMib=20");
  // A replica that starts now has the limit from its first request.
  const [replica] = product.replicas;
  await replica.stop();
  await product.addReplica({}, replica.port);

  const large = "x".repeat(2 ** 21);
  const service = await startHttpService({ "/people": () => ({ body: { large } }) });
  const server = await McpUpstream.start({
    tools: { all: { run: () => ({ content: [{ type: "text", text: large }] }) } },
  });
  onTestFinished(() => Promise.all([service.stop(), server.stop()]));
  await noisy.admin.api("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: service.url });
  await noisy.admin.api("PUT", "/providers/wide", { kind: "mcp", url: server.url, effects: { "*": "read" } });

  const stalled = await noisy.begin("first");
  expect((await noisy.read("first")) === texts.first).toBe(true);
  let answered = 0;
  const waiting = [
    noisy.read("second").then((text) => text === texts.second),
    noisy.admin.api("GET", "/documents/second/content").then(({ bytes }) => bytes.toString() === texts.second),
    noisy.admin.upload("second", texts.second, { type: "text/plain" }).then(({ status }) => status === 200),
    noisy.admin.api("GET", "/documents/second/diff?from=1&to=1").then(({ status }) => status === 200),
    noisy.admin.api("GET", "/ledger/export").then(({ status }) => status === 200),
    noisy.admin.api("POST", "/commands/bank_people", {}).then(({ body }) => body.body.large === large),
    noisy.admin.api("POST", "/commands/wide_all", {}).then(({ body }) => body.content[0].text === large),
  ].map((request) => request.finally(() => answered++));
  await expect.poll(use, { interval: 1_000, timeout: 20_000 }).toMatchObject({ limit: 20, peak: 20, waited: 7 });
  expect((await quiet.read("second")) === texts.second).toBe(true);
  expect(await noisy.read("first", "?part=1")).toMatch(/^First/);
  expect(answered).toBe(0);

  await stalled.body.cancel();
  expect(await Promise.all(waiting)).toEqual(waiting.map(() => true));
});

it("counts a bundle's largest file and its pages of the ledger, until it has been read", async () => {
  const { slug, author, reviewer, auditor } = await product.tenant();
  const host = await author.host();
  const { filing_id } = (await file(host, await approved(host, reviewer))).structuredContent;
  // Had the first not been given back, the second would make it 6.
  for (const _again of [1, 2]) await download(auditor, filing_id);
  const use = async () =>
    (await operator(["tenants", "limits", slug], product.env)).limits.find(({ name }) => name === "inFlightMib");
  await expect.poll(use, { interval: 1_000, timeout: 20_000 }).toMatchObject({ peak: 3, waited: 0 });
});

it("sends large texts whole in a 2025 host's batch", async () => {
  const texts = { one: textOf(2, "One"), two: textOf(2, "Two") };
  const { admin, token, uris } = await tenantWith(texts);
  const batch = Object.keys(texts).map((id) => ({
    jsonrpc: "2.0",
    id,
    method: "resources/read",
    params: { uri: uris[id] },
  }));
  const headers = { "content-type": "application/json", "mcp-protocol-version": LEGACY };
  const answers = await (await post(admin.mcpUrl(), token, { headers, body: JSON.stringify(batch) })).json();
  expect(answers.map(({ id, result }) => result.contents[0].text === texts[id])).toEqual([true, true]);
});
