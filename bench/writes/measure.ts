import pg from "pg";
import { expect, test } from "vitest";
import { MODERN } from "../../test/support/members/hosts.ts";
import { modernHost } from "../calls.ts";
import { interleave, percentile, saturate } from "../load.ts";
import { report, reportRounds, score } from "../report.ts";
import { startPeer, startProduct } from "../servers.ts";

const CONNECTIONS = 64;
const MEMBERS = 8;
const SECONDS = 3;

async function roundTripMs(url: string): Promise<number> {
  const client = new pg.Client(url);
  await client.connect();
  const times = [];
  while (times.length < 200) {
    const start = performance.now();
    await client.query("select");
    times.push(performance.now() - start);
  }
  await client.end();
  return percentile(times, 0.5);
}

test("proxied writes, and an approval beside them, with Postgres at a distance", async () => {
  const upstream = await startPeer("upstream.mjs", { REVISION: MODERN, TOOLS: "read,write,counted,gated" });
  const { product, databaseUrl } = await startProduct({ isPostgresAway: true });
  const { slug, admin, author, reviewer, add } = await product.tenant({ documents: false });
  const registered = await admin.api("PUT", "/providers/upstream", {
    kind: "mcp",
    url: `${upstream.url}/mcp`,
    namespace: "",
    effects: { read: "read", write: "write", counted: "write", gated: "consequential" },
    policy: {
      rules: [
        { name: "authors", who: "'author' in member.roles", access: "allow" },
        { name: "short", require: "size(input.text) < 1000" },
        { name: "hourly", commands: ["counted"], maxWritesPerHour: 100_000 },
      ],
    },
  });
  expect(registered.status, JSON.stringify(registered.body)).toBe(200);
  const hosts = [];
  while (hosts.length < MEMBERS)
    hosts.push(modernHost(`/t/${slug}/mcp`, await (await add(`m${hosts.length}`, ["author"])).hostToken()));

  let calls = 0;
  const calling = (name: string) => () => {
    const next = () => {
      const text = `call ${++calls}`;
      const isRight = ({ content }) => content[0].text === text;
      return hosts[calls % MEMBERS]("tools/call", { name, arguments: { text } }, isRight);
    };
    return saturate({ url: product.origin, next }, CONNECTIONS, SECONDS);
  };

  async function approving() {
    const latencies = [];
    for (const end = performance.now() + (SECONDS - 0.5) * 1000; performance.now() < end; ) {
      const [start, text] = [performance.now(), `approved ${++calls}`];
      const { approvalId } = (await author.api("POST", "/commands/gated", { text })).body;
      await reviewer.decide(approvalId, "approve");
      expect((await author.api("POST", "/commands/gated", { text })).body.content[0].text).toBe(text);
      latencies.push(performance.now() - start);
    }
    return { perSecond: 1000 / percentile(latencies, 0.5), latencies };
  }

  const figures = await interleave({
    reads: calling("read"),
    writes: calling("write"),
    "writes under an hourly limit": calling("counted"),
    "ask, approve and run": approving,
    "the same beside writers": async () => (await Promise.all([approving(), calling("write")()]))[0],
  });
  reportRounds(figures);
  const [{ entries }] = await product.sql("select count(*)::int as entries from tenant.ledger");
  expect(await admin.get("/ledger/verification")).toMatchObject({ ok: true, entries });
  report({
    "a round trip to Postgres, in ms": (await roundTripMs(databaseUrl)).toFixed(2),
    "entries verified": entries,
  });
  score("Proxied writes a second, to proxied reads", figures.writes.perSecond / figures.reads.perSecond, {
    least: 0.5,
  });
  const slowdown = figures["the same beside writers"].p50 / figures["ask, approve and run"].p50;
  score("Ask, approve and run beside 64 writers, to alone", slowdown, { most: 3 });
});
