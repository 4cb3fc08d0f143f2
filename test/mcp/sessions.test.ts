import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { Redis } from "ioredis";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ask, assemble, file, filingsOf } from "../support/compliance/filing.ts";
import { LEGACY, MODERN, refusalOf } from "../support/members/hosts.ts";
import { useOwnProduct } from "../support/product/product.ts";

const product = useOwnProduct({ replicas: 2 });
const RISKS = "compliance://documents/risk-register";
const LOG = "compliance://documents/incident-log";
const INFO = { name: "test-host", version: "1" };
let acme;
let host;
let edits = 0;

beforeAll(async () => {
  acme = await product.tenant();
  host = await acme.author.host();
});

const change = (uri) => acme.author.upload(uri.split("/").at(-1), `Edit ${++edits}`);

/** A 2025-era host as bytes on the wire, so that each request can go to the replica of the test's choice. */
async function wireHost(person, sessionId?) {
  const token = await person.hostToken();
  const request = (base, init, extra = {}) =>
    fetch(person.mcpUrl(base), {
      ...init,
      headers: {
        authorization: `Bearer ${token}`,
        "mcp-protocol-version": LEGACY,
        ...(sessionId && { "mcp-session-id": sessionId }),
        ...extra,
      },
    });
  const send = (method, params, base?) =>
    request(
      base,
      { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) },
      { "content-type": "application/json" },
    );
  sessionId ??= (await send("initialize", { protocolVersion: LEGACY, capabilities: {}, clientInfo: INFO })).headers.get(
    "mcp-session-id",
  );

  async function stream(base, extra?) {
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    const response = await request(base, { signal: abort.signal }, extra);
    let text = "";
    const keep = (chunk) => {
      text += Buffer.from(chunk);
    };
    response.body.pipeTo(new WritableStream({ write: keep })).catch(() => {});
    return {
      response,
      text: () => text,
      updated: () => [...text.matchAll(/"uri":"([^"]+)"/g)].map(([, uri]) => uri),
      lastId: () => [...text.matchAll(/^id: (\d+)/gm)].at(-1)[1],
      close: () => abort.abort(),
    };
  }
  return { sessionId, send, stream, end: () => request(undefined, { method: "DELETE" }) };
}

describe("a 2025-era host", () => {
  it("subscribes on one replica, hears on another, and unsubscribes", async () => {
    const [one, bystander] = [await wireHost(acme.reviewer), await wireHost(acme.reviewer)];
    const [stream, quiet] = [
      await one.stream(product.replicas[1].url),
      await bystander.stream(product.replicas[1].url),
    ];
    expect(stream.response.headers.get("x-accel-buffering")).toBe("no");
    for (const uri of [RISKS, LOG]) await one.send("resources/subscribe", { uri });
    await change(RISKS);
    await expect.poll(stream.updated).toEqual([RISKS]);
    await one.send("resources/unsubscribe", { uri: RISKS });
    await change(RISKS);
    await change(LOG);
    await expect.poll(stream.updated).toEqual([RISKS, LOG]);
    expect([quiet.updated(), quiet.text().includes("resources/list_changed")]).toEqual([[], true]);
    // Idle proxies close a stream that says nothing.
    await expect.poll(quiet.text).toContain(": keep-alive");
  });

  it("hears on reconnecting of what it missed, and only of that, until it ends its session", async () => {
    const wire = await wireHost(acme.reviewer);
    for (const uri of [RISKS, LOG]) await wire.send("resources/subscribe", { uri });
    await change(LOG);
    const first = await wire.stream(product.replicas[0].url);
    await expect.poll(first.updated).toEqual([LOG]);
    first.close();
    await change(RISKS);
    const second = await wire.stream(product.replicas[1].url, { "last-event-id": first.lastId() });
    await expect.poll(second.updated).toEqual([RISKS]);
    expect((await wire.end()).status).toBe(204);
    expect(await product.sql("select from tenant.subscriptions where session_id = $1", [wire.sessionId])).toEqual([]);
  });

  it("keeps its subscriptions through a restart, with the official client", async () => {
    const replica = await product.addReplica();
    const client = await acme.reviewer.host({ base: replica.url, era: LEGACY });
    expect(client.getServerCapabilities().resources.subscribe).toBe(true);
    const updated = [];
    client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => void updated.push(params.uri));
    await client.subscribeResource({ uri: RISKS });
    await change(RISKS);
    await expect.poll(() => updated).toEqual([RISKS]);
    // The client gives up after two tries; a host keeps trying.
    client.transport._reconnectionOptions = { ...client.transport._reconnectionOptions, maxRetries: 30 };
    await replica.stop("SIGKILL");
    await change(RISKS);
    await product.addReplica({}, replica.port);
    await expect.poll(() => updated).toEqual([RISKS, RISKS]);
  });

  it("gains nothing by another member's session id, and cannot subscribe to what it may not read", async () => {
    const { sessionId } = await wireHost(acme.reviewer);
    const thief = await wireHost(acme.author, sessionId);
    expect([
      (await thief.send("resources/list")).status,
      (await thief.stream()).response.status,
      (await thief.end()).status,
    ]).toEqual([404, 404, 404]);
    expect((await fetch(acme.author.mcpUrl(), { headers: { "mcp-session-id": sessionId } })).status).toBe(401);

    const uri = `approvals://requests/${await ask(await acme.admin.host(), await assemble(host))}`;
    expect((await (await (await wireHost(acme.author)).send("resources/subscribe", { uri })).json()).error.code).toBe(
      -32602,
    );
  });
});

describe("URL elicitation", () => {
  const options = async () => ({
    requestInit: { headers: { authorization: `Bearer ${await acme.author.hostToken()}` } },
  });

  it.each([
    [{ url: {} }, 1],
    [{ form: {} }, 0],
  ])("goes to a 2026 host that declared %j, %i time(s), and its yes approves nothing", async (elicitation, times) => {
    const client = new modern.Client(INFO, {
      capabilities: { elicitation },
      versionNegotiation: { mode: { pin: MODERN } },
    });
    const offered = [];
    client.setRequestHandler("elicitation/create", ({ params }) => {
      offered.push(params.url);
      return { action: "accept" };
    });
    await client.connect(new modern.StreamableHTTPClientTransport(new URL(acme.author.mcpUrl()), await options()));
    onTestFinished(() => client.close());
    const draft = await assemble(client);
    const { code, reviewUrl } = refusalOf(await file(client, draft));
    expect([code, offered]).toEqual(["approval_required", Array(times).fill(reviewUrl)]);
    expect(await filingsOf(acme.auditor, draft.period)).toEqual([]);
  });

  it("goes once to a 2025 host that declared it", async () => {
    const client = new Client(INFO, { capabilities: { elicitation: { url: {} } } });
    await client.connect(new StreamableHTTPClientTransport(new URL(acme.author.mcpUrl()), await options()));
    onTestFinished(() => client.close());
    const draft = await assemble(client);
    const offer = await file(client, draft).catch((error) => error);
    const { reviewUrl } = refusalOf(await file(client, draft));
    expect(offer).toMatchObject({ code: -32042, data: { elicitations: [{ mode: "url", url: reviewUrl }] } });
  });
});

describe("get_approval with wait_seconds", () => {
  const wait = async (from, approval_id, wait_seconds) =>
    (await from.callTool({ name: "get_approval", arguments: { approval_id, wait_seconds } })).structuredContent.state;
  const subscribed = async () => {
    const redis = new Redis(product.env.REDIS_URL);
    const [, count] = await redis.pubsub("NUMSUB", `countersign:head:${acme.id}`);
    redis.disconnect();
    return count;
  };

  it("answers when the decision is made on another replica, when the time is up, or when its replica stops", async () => {
    const replica = await product.addReplica();
    const patient = await acme.author.host({ base: replica.url });
    const [decided, undecided] = [await ask(host, await assemble(host)), await ask(host, await assemble(host))];
    const idle = await subscribed();
    const answers = [wait(patient, decided, "600"), wait(patient, undecided, 600)];
    await expect.poll(subscribed).toBe(idle + 1);
    expect(await wait(host, undecided, 0.2)).toBe("pending");
    await acme.reviewer.decide(decided, "approve");
    expect(await answers[0]).toBe("approved");
    expect(await Promise.all([answers[1], replica.stop()])).toEqual(["pending", 0]);
  });
});
