import { STATUS_CODES } from "node:http";
import fc from "fast-check";
import { expect, it } from "vitest";
import { LEGACY, MODERN } from "../../support/members/hosts.ts";
import { useGateway } from "../../support/product/gateway.ts";
import { said } from "../../support/upstreams/mcp-upstream.ts";

const gateway = useGateway();
const RUNS = { seed: 12, numRuns: 30, endOnFailure: true };
const UNSUPPORTED_VERSION = -32022;
let orders = 0;

const words = fc.constantFrom("Session expired", "Server not initialized", "Nothing was done. Try again.", "");
const answers = fc.record({
  status: fc.oneof(
    fc.constantFrom(200, 202, 303, 307, 308, 400, 401, 404, 405, 408, 409, 421, 425, 429, 503),
    fc.constantFrom(200, 307, 400, 404, 429),
    fc.integer({ min: 200, max: 599 }),
  ),
  headers: fc.record(
    {
      "content-type": fc.constantFrom("application/json", "text/event-stream", "text/html"),
      location: fc.constantFrom("/mcp", "/payments", "/moved", "?again", ""),
      "retry-after": fc.constantFrom("0", "1"),
      "www-authenticate": fc.constant('Bearer error="invalid_token"'),
      "mcp-session-id": fc.constant("another"),
      "content-encoding": fc.constant("gzip"),
    },
    { requiredKeys: ["content-type", "location"] },
  ),
  body: fc.oneof(
    fc.record({ text: fc.oneof(words, fc.json({ maxDepth: 1 })) }),
    fc.record({
      result: fc.constantFrom(
        said("paid"),
        { ...said("declined"), isError: true },
        { resultType: "input_required" },
        { resultType: "input_required", inputRequests: {} },
      ),
    }),
    fc.record({
      error: fc.record({ code: fc.constantFrom(-32000, -32001, -32600, -32601, UNSUPPORTED_VERSION), message: words }),
      forOurs: fc.boolean(),
    }),
  ),
  statesLength: fc.boolean(),
  /** The share of the bytes, from the status line on, that go out before the connection is cut. */
  cut: fc.option(fc.nat(99), { freq: 2, nil: undefined }),
});

/** Writes the answer straight to the socket, so that it can be cut anywhere. */
function answerWith({ status, headers, body, statesLength, cut }, { socket }, id?) {
  const { text, forOurs = true, ...message } = body;
  const json = text ?? JSON.stringify({ jsonrpc: "2.0", id: forOurs ? id : null, ...message });
  const content = headers["content-type"] === "text/event-stream" ? `data: ${json}\n\n` : json;
  const all = {
    ...headers,
    connection: "close",
    ...(statesLength && { "content-length": Buffer.byteLength(content) }),
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  const bytes = Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "Odd"}\r\n${lines.join("")}\r\n${content}`);
  socket.end(bytes.subarray(0, Math.floor((bytes.length * (cut ?? 100)) / 100)));
}

/**
 * `receive` is the service. It acts on every request, unless its answer is one that `isRefusal` by the protocol. Then
 * it must be left with no effect, and otherwise with one, from one request.
 */
async function neverActsTwice(command: string, isRefusal, receive) {
  const { author } = gateway.tenant;
  const states = new Set();
  const property = fc.asyncProperty(answers, async (answer) => {
    const input = { amount: ++orders };
    const id = await gateway.approved(command, input);
    let received = 0;
    receive(answer, () => received++);
    await author.api("POST", `/commands/${command}`, input);
    await Promise.all([author.api("POST", `/commands/${command}`, input), author.api("POST", `/approvals/${id}/run`)]);
    const { state } = await author.get(`/approvals/${id}`);
    states.add(state);
    if (!isRefusal(answer)) expect([received, state]).toEqual([1, expect.stringMatching(/^(done|failed|unknown)$/)]);
    else expect(state).not.toBe("done");
    // A failed call that is made again opens a new request, and open ones are capped.
    for (const open of ["pending", "approved"])
      for (const { id } of (await author.get(`/approvals?state=${open}`)).items)
        expect((await author.api("POST", `/approvals/${id}/withdrawal`)).status).toBeLessThan(300);
  });
  await fc.assert(property, RUNS);
  expect([...states]).toEqual(expect.arrayContaining(["failed", "unknown"]));
}

it.each([
  ["new", MODERN],
  ["old", LEGACY],
])("never sends an approved call twice to the %s kind of MCP server, whatever it answers", async (name, era) => {
  const upstream = await gateway.upstream({ era, tools: { pay: {} } });
  await gateway.register(name, { kind: "mcp", url: upstream.url });
  // The session lives on, so a 404 is the tool's own.
  const isRefusal = ({ status, body }) =>
    status === 401 || (status === 400 && body.error?.code === UNSUPPORTED_VERSION);
  await neverActsTwice(`${name}_pay`, isRefusal, (answer, count) => {
    upstream.intercept = (_, response, message) => {
      if (message?.method !== "tools/call") return false;
      count();
      answerWith(answer, response, message.id);
      return true;
    };
  });
});

it("never sends an approved call twice to an OpenAPI service, whatever it answers", async () => {
  const bank = await gateway.bank("bank");
  await neverActsTwice(
    "bank_pay",
    ({ status }) => status === 401,
    (answer, count) => {
      for (const path of ["/payments", "/moved", "/mcp"])
        bank.routes[path] = ({ method }, response) => {
          // After a 303 a client may fetch the result, which has no effect.
          if (method === "POST") count();
          answerWith(answer, response);
        };
    },
  );
});
