import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { pino } from "pino";
import { Agent, fetch as fetchWith } from "undici";
import { afterAll, beforeAll, describe, it, vi } from "vitest";
import { Database } from "#db";
import { openKeyring } from "#identity";
import { LEGACY, modernRequest, post } from "../../support/members/hosts.ts";
import { BANK } from "../../support/product/gateway.ts";
import { useOwnProduct } from "../../support/product/product.ts";
import { startHttpService } from "../../support/upstreams/http-service.ts";

const product = useOwnProduct({
  replicas: 2,
  env: {
    OUTBOUND_ALLOW: "127.0.0.1",
    TRUSTED_PROXIES: "192.0.2.1",
    CLIENT_TIMEOUT_SECONDS: "2",
    IDLE_TIMEOUT_SECONDS: "2",
    STOP_DELAY_SECONDS: "1",
    LIMIT_REQUESTS_PER_MINUTE: "1000000",
  },
});
const RISKS = "compliance://documents/risk-register";
// More than the kernel's buffers at both ends will take.
const LARGE = Buffer.alloc(8 * 2 ** 20, "A line of a long log.\n");
const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 20 });
/** The answer to each payment waits here, under its amount. */
const held = new Map<number, () => void>();
let acme;
let bank;
let token;

beforeAll(async () => {
  acme = await product.tenant({ documents: false, cast: { reviewer: ["reviewer"] } });
  token = await acme.admin.apiToken();
  const hold = (key: number) => new Promise((resolve) => held.set(key, () => resolve({ body: { key } })));
  bank = await startHttpService({ "/payments": ({ text }) => hold(JSON.parse(text).amount), "/echo": () => hold(0) });
  await Promise.all([
    acme.admin.api("PUT", "/providers/bank", { kind: "openapi", spec: BANK, baseUrl: bank.url }),
    acme.admin.api("PUT", "/kits/tracker", { enabled: true }),
    acme.admin.upload("risk-register", "Risks"),
    acme.admin.upload("incident-log", LARGE, { type: "text/plain" }),
    acme.admin.hostToken(),
  ]);
});
afterAll(() => bank.stop());

const head = (line: string, ...headers: string[]) =>
  [`${line} HTTP/1.1`, "host: 127.0.0.1", `authorization: Bearer ${token}`, ...headers, "", ""].join("\r\n");
const DOWNLOAD = "GET /api/v1/documents/incident-log/content";

/** A raw connection, which reads only once `rest` is called. That gives all that came until it closed. */
function dial(text: string, { port } = product.replicas[0]) {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  const closed = new Promise((resolve) => socket.once("close", resolve));
  socket.write(text);
  return {
    socket,
    drip(piece: string) {
      const dripping = setInterval(() => socket.write(piece), 100);
      void closed.then(() => clearInterval(dripping));
      return this;
    },
    async rest() {
      const chunks = [];
      socket.on("data", (chunk) => chunks.push(chunk));
      await until(() => socket.destroyed);
      return Buffer.concat(chunks).toString();
    },
  };
}

describe.concurrent("a slow client", () => {
  const upload = (slug: string, bytes: number) =>
    head(`PUT /api/v1/documents/${slug}`, "content-type: text/plain", `content-length: ${bytes}`, "connection: close");

  it("is cut off when it says nothing, or trickles its headers or its body", async ({ expect }) => {
    const clients = [dial(""), dial("GET /healthz HTTP/1.1\r\nx: ").drip("x"), dial(upload("x", 9_999)).drip("x")];
    for (const answer of await Promise.all(clients.map((client) => client.rest())))
      expect(answer).toMatch(/^HTTP\/1.1 408/);
  });

  it("is cut off when it trickles a body after its refusal", async ({ expect }) => {
    const refused = "POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-length: 9999\r\n\r\n";
    expect(await dial(refused).drip("x").rest()).toMatch(/^HTTP\/1.1 401/);
  });

  it("is cut off when it idles after an answer", async ({ expect }) => {
    expect(await dial(head("GET /healthz")).rest()).toMatch(/^HTTP\/1.1 200.*timeout=2/s);
  });

  it("is cut off when it does not read a large answer", async ({ expect }) => {
    // Empty lines are no request. Writing them is how a socket that does not read learns of its end.
    const { socket } = dial(head(DOWNLOAD)).drip("\r\n");
    await until(() => socket.destroyed);
    expect(socket.bytesRead).toBeGreaterThan(0);
    expect(socket.bytesRead).toBeLessThan(LARGE.length);
  });

  it("gets all of a large answer that it reads slowly, and can then ask again", async ({ expect }) => {
    const { socket } = dial(head(DOWNLOAD));
    let tail = "";
    // At under 1.5 MiB a second, this outlasts two timeouts.
    for await (const chunk of socket) {
      tail = (tail + chunk).slice(-2_000);
      await pause(chunk.length / 1_500);
      if (socket.bytesRead > LARGE.length && socket.bytesWritten === head(DOWNLOAD).length)
        socket.write(head("GET /healthz", "connection: close"));
    }
    expect(tail).toMatch(/log\.\n[^\n]*HTTP\/1.1 200/);
    expect(socket.bytesRead).toBeGreaterThan(LARGE.length);
  });

  it("is served while it keeps the pace, and a quiet stream stays open", async ({ expect }) => {
    const listening = modernRequest("subscriptions/listen", { notifications: { resourceSubscriptions: [RISKS] } });
    const stream = await post(acme.admin.mcpUrl(), await acme.admin.hostToken(), listening);
    const piece = "Steady. ".repeat(256);
    const client = dial(upload("risk-register", 40 * piece.length));
    for (let sent = 0; sent < 40; sent++) await pause(100).then(() => client.socket.write(piece));
    expect(await client.rest()).toMatch(/^HTTP\/1.1 200/);
    let heard = "";
    for await (const text of stream.body.pipeThrough(new TextDecoderStream())) {
      heard += text;
      if (heard.includes("resources/updated")) break;
    }
    expect(heard).toContain("resources/updated");
  });

  it("cannot choose its address with X-Forwarded-For, when it is no listed proxy", async ({ expect }) => {
    const claim = (address: string) => ({ "x-forwarded-for": address });
    const ask = (address: string) =>
      fetch(`${product.origin}/device-authorization`, {
        method: "POST",
        headers: claim(address),
        body: new URLSearchParams({ client_id: "countersign-cli" }),
      });
    const statuses = [];
    for (let n = 1; n <= 51; n++) statuses.push((await ask(`203.0.113.${n}`)).status);
    expect(statuses).toEqual([...Array(50).fill(200), 429]);
    // What oidc-provider itself took for the device's address.
    const db = new Database(product.database.runtimeUrl, pino({ level: "silent" }));
    const keyring = await openKeyring(db, product.env.SECRET_KEY);
    const [{ sealed }] = await product.sql("select sealed from directory.oauth_artefacts where kind = 'DeviceCode'");
    expect(await keyring.open(sealed).finally(() => db.close())).toMatchObject({ deviceInfo: { ip: "127.0.0.1" } });
  });
});

it("fails no call in a rolling restart of all replicas", async ({ expect }) => {
  const { admin, reviewer } = acme;
  const [first, second] = product.replicas;
  const hostToken = await admin.hostToken();
  const pay = (amount: number) => admin.api("POST", "/commands/bank_pay", { amount });
  const approvals = [];
  for (const amount of [1, 2]) {
    approvals.push((await pay(amount)).body.approvalId);
    await reviewer.decide(approvals.at(-1), "approve");
  }

  // A load balancer: it keeps connections alive, asks for readiness, and tries nothing twice.
  const dispatcher = new Agent();
  const ready = new Set([first, second]);
  const outcomes = { served: 0, toldToClose: 0, failed: [] };
  let loading = true;
  const REQUESTS = [
    () => [
      "/api/v1/commands/create_issue",
      token,
      { headers: { "content-type": "application/json" }, body: '{"title":"Load"}' },
    ],
    () => [`/t/${acme.slug}/mcp`, hostToken, modernRequest("resources/read", { uri: RISKS })],
  ];
  const load = [0, 1, 2, 3].map(async (turn) => {
    while (loading) {
      const { url } = [...ready][(turn++ >> 1) % ready.size];
      const [path, bearer, { headers, body }] = REQUESTS[turn % 2]();
      try {
        const init = { method: "POST", headers: { ...headers, authorization: `Bearer ${bearer}` }, body, dispatcher };
        const response = await fetchWith(url + path, init);
        const answer = await response.json();
        if (!response.ok || answer.error) throw new Error(JSON.stringify(answer));
        outcomes.served++;
        if (response.headers.get("connection") === "close") outcomes.toldToClose++;
      } catch (error) {
        outcomes.failed.push(String(error.cause ?? error));
      }
      await pause(20);
    }
  });
  async function retire(replica, underWay = async () => {}) {
    const exited = replica.stop();
    await until(async () => (await fetch(`${replica.url}/readyz`)).status === 503);
    // It goes on sending for a moment after that.
    await until(() => outcomes.toldToClose > 0);
    ready.delete(replica);
    await until(() => fetch(`${replica.url}/healthz`).then(() => false, Boolean));
    await underWay();
    expect(await exited).toBe(0);
    outcomes.toldToClose = 0;
  }

  const listening = modernRequest("subscriptions/listen", { notifications: { toolsListChanged: true } });
  const streams = await Promise.all([
    post(admin.mcpUrl(), hostToken, listening),
    fetch(admin.mcpUrl(), { headers: { authorization: `Bearer ${hostToken}`, "mcp-protocol-version": LEGACY } }),
  ]);
  const slow = [pay(1), admin.api("POST", "/commands/bank_echo", {})];
  const abandoned = dial(
    `${head("POST /api/v1/commands/bank_pay", "content-type: application/json", "content-length: 12")}{"amount":2}`,
  );
  await until(() => held.size === 3);
  abandoned.socket.destroy();
  const download = dial(head(DOWNLOAD));
  await once(download.socket, "readable");

  await retire(first, async () => {
    download.socket.removeAllListeners("readable");
    expect((await download.rest()).length).toBeGreaterThan(LARGE.length);
    const [farewell] = await Promise.all(streams.map((stream) => stream.text()));
    expect(farewell).toContain('"resultType":"complete"');
    for (const key of [0, 1]) held.get(key)();
    const answers = await Promise.all(slow);
    expect(answers.map(({ body, headers }) => [body.body, headers.get("connection")])).toEqual([
      [{ key: 1 }, "close"],
      [{ key: 0 }, "close"],
    ]);
    // No request is open now, and a replica that did not wait for the abandoned call would be gone by then.
    const served = outcomes.served;
    await until(() => outcomes.served > served + 40);
    held.get(2)();
  });
  ready.add(await product.addReplica({ STOP_DELAY_SECONDS: "0", STOP_TIMEOUT_SECONDS: "1" }, first.port));
  await retire(second);
  loading = false;
  await Promise.all(load);
  await dispatcher.close();

  expect(outcomes.failed).toEqual([]);
  for (const id of approvals) expect((await admin.get(`/approvals/${id}`)).state).toBe("done");
  for (const replica of [first, second]) expect(replica.log()).not.toMatch(/"level":[456]0/);
});

it("stops at STOP_TIMEOUT_SECONDS although an upstream never answers", async ({ expect }) => {
  held.clear();
  const call = acme.admin.api("POST", "/commands/bank_echo", {}).catch(() => "cut off");
  await until(() => held.size === 1);
  const replica = product.replicas.at(-1);
  expect([await replica.stop(), await call]).toEqual([0, "cut off"]);
  expect(replica.log()).toContain("STOP_TIMEOUT_SECONDS have passed");
});
