import { once } from "node:events";
import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { LEGACY, MODERN, modernRequest, post, refusalOf, textOf } from "../support/members/hosts.ts";
import { startTokenRelay } from "../support/network/token-relay.ts";
import { useProduct } from "../support/product/product.ts";
import { form, McpUpstream, ROOTS, rpcError, SSE, said, sample } from "../support/upstreams/mcp-upstream.ts";

const product = useProduct();
const INFO = { name: "test-host", version: "1.0.0" };
const NAMES = { [MODERN]: "new", [LEGACY]: "old", [SSE]: "sse" };
const ERAS = Object.keys(NAMES);
const PAIRS = [MODERN, LEGACY].flatMap((host) => ERAS.map((upstream) => [host, upstream]));
const RICH = {
  content: [
    { type: "image", data: "AAEC", mimeType: "image/png" },
    { type: "audio", data: "AwQF", mimeType: "audio/wav" },
    { type: "resource_link", uri: "note://a", name: "a" },
    { type: "resource", resource: { uri: "note://a", text: "A" } },
  ],
  structuredContent: { total: 3 },
  isError: true,
  _meta: { "example.com/trace": "t1", "countersign/repeat": true },
};
const upstreams = {};
const cancelled = [];
let [acme, relay] = [];

async function interview(_, call) {
  const { who, poem, where } = await call.ask({ who: form("Name?"), poem: sample("A poem"), where: ROOTS }, "asked");
  await call.progress(1, 2);
  await call.log("debug", "too fine");
  await call.log("warning", "half way");
  return said(`${who.content.name}, ${poem.content.text}, ${where.roots[0].uri}`);
}

const tools = {
  rich: { run: () => RICH },
  broken: { run: () => Promise.reject(rpcError(-32050, "Out of ink", { colour: "red" })) },
  session: { run: (_, { headers }) => said(headers?.["mcp-session-id"] ?? "none") },
  write: { run: () => said("written") },
  interview: { run: interview },
  ask: { run: async ({ tag = "" }, call) => said(JSON.stringify((await call.ask({ who: form(tag) })).who)) },
  pay: {
    async run(_, call) {
      const { who } = await call.ask({ who: form("Whom?") }, "paying");
      return said(`paid ${who.content.name} under ${call.meta["countersign/idempotencyKey"]}`);
    },
  },
  hang: {
    async run({ tag }, call) {
      await Promise.all([once(call.signal, "abort"), call.progress(0, 1)]);
      cancelled.push(tag);
      return said("too late");
    },
  },
};

async function register(name: string, { url }, effects = { "*": "read" }) {
  const { status, body } = await acme.admin.api("PUT", `/providers/${name}`, { kind: "mcp", url, effects });
  expect(status, JSON.stringify(body)).toBeLessThan(300);
  return body;
}

/** An upstream for one test. */
async function another(name: string, options) {
  const upstream = await McpUpstream.start(options);
  onTestFinished(async () => {
    await acme.admin.api("DELETE", `/providers/${name}`);
    await upstream.stop();
  });
  return { upstream, registered: await register(name, upstream) };
}

/** A host that answers every question, and whose requests go to the two replicas in turn. */
async function roamingHost(era: string, capabilities = { elicitation: {}, sampling: {}, roots: {} }) {
  const url = new URL(acme.author.mcpUrl(relay.url));
  const client =
    era === MODERN
      ? new modern.Client(INFO, { capabilities, versionNegotiation: { mode: { pin: MODERN } } })
      : new Client(INFO, { capabilities });
  const answers = {
    "elicitation/create": ({ params }) => ({ action: "accept", content: { name: `Ada${params.message.at(-1)}` } }),
    "sampling/createMessage": () => ({ role: "assistant", model: "m", content: { type: "text", text: "roses" } }),
    "roots/list": () => ({ roots: [{ uri: "file:///work" }] }),
  };
  const heard = [];
  client.fallbackNotificationHandler = async ({ method, params }) =>
    void heard.push(params?.uri ?? params?.data ?? method);
  if (era === LEGACY) client.fallbackRequestHandler = async (request) => answers[request.method](request);
  else if (capabilities.roots) for (const entry of Object.entries(answers)) client.setRequestHandler(...entry);
  await client.connect(
    new (era === MODERN ? modern.StreamableHTTPClientTransport : StreamableHTTPClientTransport)(url),
  );
  onTestFinished(() => client.close());
  const call = (params, options = {}) =>
    era === MODERN ? client.callTool(params, options) : client.callTool(params, undefined, options);
  return { client, call, heard };
}

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { author: ["author"], reviewer: ["reviewer"] } });
  for (const era of ERAS) {
    upstreams[era] = await McpUpstream.start({
      era,
      tools,
      resources: { "note://a": { text: "A" } },
      templates: [{ uriTemplate: "note://{id}", name: "note" }],
    });
    await register(NAMES[era], upstreams[era], { "*": "read", write: "write", pay: "consequential" });
  }
  const replicas = product.replicas.map(({ url }) => url);
  relay = await startTokenRelay(product.origin, await acme.author.hostToken(), replicas);
});

afterAll(async () => {
  relay?.stop();
  await Promise.all(Object.values(upstreams).map((upstream) => upstream.stop()));
});

describe.each(PAIRS)("a %s host and a %s upstream", (hostEra, era) => {
  const [space, uri] = [NAMES[era], `${NAMES[era]}+note://a`];

  it("get results and errors whole, with URIs that can be read", async () => {
    const { client, call } = await roamingHost(hostEra);
    const { _meta, ...result } = await call({ name: `${space}_rich` });
    const [image, audio, link] = RICH.content;
    expect(result).toMatchObject({
      content: [image, audio, { ...link, uri }, { type: "resource", resource: { uri, text: "A" } }],
      structuredContent: { total: 3 },
      isError: true,
    });
    expect([_meta["example.com/trace"], _meta["countersign/repeat"]]).toEqual(["t1", undefined]);
    await expect(call({ name: `${space}_broken` })).rejects.toMatchObject({ code: -32050, data: { colour: "red" } });
    expect((await client.readResource({ uri })).contents).toEqual([{ uri, text: "A" }]);
    await expect(client.readResource({ uri: `${uri}b` })).rejects.toMatchObject({ data: { uri: `${uri}b` } });
    const ref = { type: "ref/resource", uri: `${space}+note://{id}` };
    const { completion } = await client.complete({ ref, argument: { name: "id", value: "x" } });
    expect(completion.values).toEqual(["x of note://{id}"]);
  });

  it("exchange questions, progress and log messages across replicas", async () => {
    const { client, call, heard } = await roamingHost(hostEra);
    if (hostEra === LEGACY) await client.setLoggingLevel("info");
    const _meta = hostEra === MODERN ? { "io.modelcontextprotocol/logLevel": "info" } : {};
    const progress = [];
    const result = await call({ name: `${space}_interview`, _meta }, { onprogress: (step) => progress.push(step) });
    expect(textOf(result)).toBe("Ada?, roses, file:///work");
    expect(progress).toContainEqual({ progress: 1, total: 2 });
    expect(heard.filter((data) => !data.includes("/"))).toEqual(["half way"]);
  });

  it("cancel a call", async () => {
    const { call } = await roamingHost(hostEra);
    const [stop, tag] = [new AbortController(), hostEra + era];
    const options = { signal: stop.signal, onprogress: () => stop.abort() };
    await expect(call({ name: `${space}_hang`, arguments: { tag } }, options)).rejects.toThrow();
    await expect.poll(() => cancelled).toContain(tag);
    expect((await acme.admin.get(`/providers/${space}`)).health.problem).toBeNull();
  });

  it("run an approved tool once, though it asks a question", async () => {
    const { call } = await roamingHost(hostEra);
    const pay = { name: `${space}_pay`, arguments: { to: hostEra } };
    const { approvalId } = refusalOf(await call(pay));
    await acme.reviewer.decide(approvalId, "approve");
    // No reviewer saw this answer, and no server asked for it.
    const early = { inputResponses: { who: { action: "accept", content: { name: "Eve" } } }, requestState: "paying" };
    expect(textOf(await call({ ...pay, ...(hostEra === MODERN && early) }))).toBe(`paid Ada? under ${approvalId}`);
    expect((await call(pay))._meta["countersign/repeat"]).toBe(true);
    const sent = upstreams[era].calls("pay").filter(({ params }) => params.arguments.to === hostEra);
    expect(sent.map(({ params }) => params.requestState)).toEqual(era === MODERN ? [undefined, "paying"] : [undefined]);
  });

  it("tell of changes to a resource and to the list", async () => {
    const { client, heard } = await roamingHost(hostEra);
    if (hostEra === MODERN) await client.listen({ resourcesListChanged: true, resourceSubscriptions: [uri] });
    else await client.subscribeResource({ uri });
    await expect
      .poll(() => {
        upstreams[era].update("note://a");
        upstreams[era].announce("resources");
        return heard;
      })
      .toEqual(expect.arrayContaining([uri, "notifications/resources/list_changed"]));
  });
});

it.each(ERAS)("declines a %s upstream's question when nobody can be asked", async (era) => {
  const { body } = await acme.author.api("POST", `/commands/${NAMES[era]}_ask`, {});
  expect(JSON.stringify(body)).toContain("decline");
  const { call } = await roamingHost(LEGACY, {});
  expect(textOf(await call({ name: `${NAMES[era]}_ask` }))).toBe('{"action":"decline"}');
});

it("gives each of several calls at once its own question", async () => {
  const { call } = await roamingHost(MODERN);
  const tags = ["1", "2", "3", "4"];
  const results = await Promise.all(tags.map((tag) => call({ name: "sse_ask", arguments: { tag } })));
  expect(results.map((result) => JSON.parse(textOf(result)).content.name)).toEqual(tags.map((tag) => `Ada${tag}`));
});

it("answers in JSON when nothing comes before the result, and keeps a parked call for its own member", async () => {
  const _meta = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
  const ask = async (person, more = {}) => {
    const request = modernRequest("tools/call", { name: "old_ask", _meta, ...more });
    return (await post(person.mcpUrl(), await person.hostToken(), request)).json();
  };
  const { requestState, inputRequests } = (await ask(acme.author)).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "cancel" } };
  expect((await ask(acme.admin, { requestState, inputResponses })).error.code).toBe(-32602);
  expect((await ask(acme.author, { requestState: `${requestState}x`, inputResponses })).error.code).toBe(-32602);
  expect(textOf((await ask(acme.author, { requestState, inputResponses })).result)).toBe('{"action":"cancel"}');
});

it("never lets two members, or two tenants, share a session", async () => {
  const { admin: stranger } = await product.tenant({ documents: false, cast: {} });
  await stranger.api("PUT", "/providers/old", { kind: "mcp", url: upstreams[LEGACY].url, effects: { "*": "read" } });
  const sessions = [];
  for (const person of [acme.author, acme.admin, stranger, acme.author])
    sessions.push(textOf(await (await person.host()).callTool({ name: "old_session" })));
  expect(sessions.map((id) => sessions.indexOf(id))).toEqual([0, 1, 2, 0]);
});

it.each(ERAS)("recovers when a %s upstream restarts, and sends only a read again", async (era) => {
  const [upstream, space, uri] = [upstreams[era], NAMES[era], `${NAMES[era]}+note://a`];
  const { client, heard } = await roamingHost(MODERN);
  const host = await acme.author.host();
  const write = () => host.callTool({ name: `${space}_write` });
  await client.listen({ resourceSubscriptions: [uri] });
  await expect.poll(() => upstream.update("note://a") ?? heard).toContain(uri);
  expect(textOf(await write())).toBe("written");
  await upstream.stop();
  expect(refusalOf(await write()).code).toBe("upstream_failed");
  await upstream.listen();
  heard.length = 0;
  expect(textOf(await write())).toBe("written");
  await expect.poll(() => upstream.update("note://a") ?? heard).toContain(uri);
  // Behind a proxy, a restart breaks no connection.
  upstream.sessions.clear();
  expect(textOf(await write())).toBe("written");

  upstream.received.length = 0;
  onTestFinished(() => void Object.assign(upstream, { intercept: undefined }));
  upstream.intercept = (request, _, body) =>
    body?.method === "tools/call" && upstream.calls(body.params.name).length === 1 && request.socket.destroy();
  expect(refusalOf(await write()).code).toBe("outcome_unknown");
  expect((await host.callTool({ name: `${space}_rich` })).structuredContent).toEqual({ total: 3 });
  expect([upstream.calls("write").length, upstream.calls("rich").length]).toEqual([1, 2]);
});

it("asks for the rest of a stream that was ended early, and lets go of one that is too large or never ends", async () => {
  const { upstream } = await another("odd", { era: LEGACY, tools: { rich: tools.rich } });
  const host = await acme.author.host();
  const events = (response) => response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
  const resultFor = (id, text) => `data: ${JSON.stringify({ jsonrpc: "2.0", id, result: said(text) })}\n\n`;
  let asked;
  upstream.intercept = (request, response, body) => {
    if (body?.method === "tools/call") asked = body.id;
    else if (request.headers["last-event-id"] !== "7") return false;
    else {
      // Cut inside a character, after an event that is not MCP.
      const bytes = Buffer.from(`data: not JSON\n\n${resultFor(asked, "é").replaceAll("\n", "\r")}`);
      const cut = bytes.indexOf("é") + 1;
      return (
        events(response).write(bytes.subarray(0, cut), () => setTimeout(() => response.end(bytes.subarray(cut)), 50)) ||
        true
      );
    }
    return events(response).end("\uFEFFid: 7\nretry: 1\ndata:\n\n");
  };
  expect(textOf(await host.callTool({ name: "odd_rich" }))).toBe("é");
  expect(upstream.calls("rich")).toHaveLength(1);

  let held;
  const answering = (text) => (_request, response, body) => {
    if (body?.method !== "tools/call") return false;
    held = events(response);
    return held.write(resultFor(body.id, text)) || true;
  };
  upstream.intercept = answering("held");
  expect(textOf(await host.callTool({ name: "odd_rich" }))).toBe("held");
  await expect.poll(() => held.destroyed).toBe(true);
  upstream.intercept = answering("x".repeat(9 * 2 ** 20));
  expect(textOf(await host.callTool({ name: "odd_rich" }))).toContain("larger than the limit of 8 MiB");
});

it.each([
  ["a redirect to nowhere", 307, {}, ""],
  ["a redirect to itself", 307, { location: "/mcp" }, ""],
  ["an acceptance with no answer", 202, {}, ""],
  ["a numbered stream with no answer", 200, { "content-type": "text/event-stream" }, "id: 1\ndata:\n\n"],
])("sends a write once, and calls its outcome unknown, after %s", async (_, status, headers, text) => {
  const upstream = upstreams[MODERN];
  upstream.received.length = 0;
  onTestFinished(() => void Object.assign(upstream, { intercept: undefined }));
  upstream.intercept = (_, response, body) =>
    body?.method === "tools/call" && response.writeHead(status, headers).end(text);
  const result = await (await acme.author.host()).callTool({ name: `${NAMES[MODERN]}_write` });
  expect([refusalOf(result).code, upstream.calls("write").length]).toEqual(["outcome_unknown", 1]);
});

it("lists the rest promptly while an upstream is silent or down, and says why in its health", async () => {
  const { upstream } = await another("mute", { tools: { rich: tools.rich }, resources: { "note://m": { text: "M" } } });
  upstream.intercept = () => true;
  const host = await acme.author.host();
  const began = Date.now();
  const [{ resources }, listed] = await Promise.all([host.listResources(), host.listTools(), host.listPrompts()]);
  expect(Date.now() - began).toBeLessThan(6_000);
  expect(
    resources
      .map(({ uri }) => uri)
      .filter((uri) => uri.includes("+"))
      .sort(),
  ).toEqual(["new", "old", "sse"].map((space) => `${space}+note://a`));
  expect(listed.tools.map(({ name }) => name)).toContain("old_rich");
  await upstream.stop();
  await acme.admin.api("POST", "/providers/mute/check");
  expect((await acme.admin.get("/providers/mute")).health).toMatchObject({
    ok: false,
    problem: expect.stringMatching(/reach|refused/i),
  });
});

it("reads lists through empty pages and a cursor that repeats, and skips a tool that it cannot use", async () => {
  const tool = (name: string, inputSchema = { type: "object" }) => ({ name, inputSchema });
  const pages = {
    first: { tools: [tool("one"), tool("bad", { type: "string" })], nextCursor: "" },
    "": { tools: [], nextCursor: "loop" },
    loop: { tools: [tool("two")], nextCursor: "loop" },
  };
  const methods = {
    "tools/list": ({ cursor = "first" }) => pages[cursor],
    "resources/list": ({ cursor }) => ({ resources: cursor ? [{ uri: "p://1", name: "1" }] : [], nextCursor: "same" }),
  };
  await another("paged", { era: LEGACY, methods });
  const host = await acme.author.host();
  const own = (names: string[]) => names.filter((name) => name.startsWith("paged"));
  expect(own((await host.listTools()).tools.map(({ name }) => name))).toEqual(["paged_one", "paged_two"]);
  expect(own((await host.listResources()).resources.map(({ uri }) => uri))).toEqual(["paged+p://1"]);
  expect((await acme.admin.get("/providers/paged")).skipped).toMatchObject([
    { key: "bad", reason: expect.stringMatching(/inputSchema/) },
  ]);
});

it("holds no more sessions or connections after hosts have come and vanished", async () => {
  const resources = Object.fromEntries([0, 1, 2, 3].map((index) => [`note://${index}`, { text: "" }]));
  const { upstream } = await another("busy", { era: LEGACY, tools: { write: tools.write }, resources });
  const [url, token] = [acme.author.mcpUrl(), await acme.author.hostToken()];
  const visit = async (index: number) => {
    const notifications = { resourceSubscriptions: [`busy+note://${index % 4}`] };
    const stream = await post(url, token, modernRequest("subscriptions/listen", { notifications }));
    const answer = await post(url, token, modernRequest("tools/call", { name: "busy_write" }));
    expect(textOf((await answer.json()).result)).toBe("written");
    await stream.body.cancel();
  };
  const visits = 200;
  await Promise.all(
    Array.from({ length: 20 }, async (_, first) => {
      for (let index = first; index < visits; index += 20) await visit(index);
    }),
  );
  await expect.poll(() => [...upstream.sessions.values()].flatMap(({ watched }) => [...watched])).toEqual([]);
  // Sixteen for the member, and one on each replica that read the definitions.
  expect(upstream.sessions.size).toBeLessThanOrEqual(18);
  await expect.poll(() => upstream.open.size).toBeLessThanOrEqual(18);
});
