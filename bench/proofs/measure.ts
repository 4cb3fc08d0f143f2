import { unzipSync } from "fflate";
import { beforeAll, expect, test, vi } from "vitest";
import { RECENT_CHECKPOINTS, TREE_PAGE_ENTRIES } from "#core";
import { approved, file, filingsOf } from "../../test/support/compliance/filing.ts";
import { lengthenLedger } from "../../test/support/compliance/long-ledger.ts";
import { MODERN } from "../../test/support/members/hosts.ts";
import { hostOf } from "../calls.ts";
import { earlierCli, startBuild } from "../earlier.ts";
import { interleave, saturate } from "../load.ts";
import { ALL, register } from "../providers.ts";
import { report, reportRounds, score } from "../report.ts";
import { startPeer, startProduct } from "../servers.ts";

/** The last commit with no tree. */
const BEFORE = "71e99f3";
const ENTRIES = Number(process.env.BENCH_ENTRIES ?? 1_000_000);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const EXPORTS_A_ROUND = 3;
const WRITE_SECONDS = 3;

let cli: string;
beforeAll(async () => {
  cli = await earlierCli(BEFORE);
}, 900_000);

/** Waits until the job has nothing left to do, and gives the number of entries under stored nodes. */
async function grown(product, tenant: string): Promise<number> {
  const state = `select seq::int, (select coalesce(max(last_seq), 0)::int from tenant.ledger_nodes where tenant_id = $1) as stored
    from tenant.ledger_heads where tenant_id = $1`;
  const caughtUp = async () =>
    (await product.sql(state, [tenant])).find(({ seq, stored }) => seq - stored < TREE_PAGE_ENTRIES);
  return (await vi.waitUntil(caughtUp, { interval: 20, timeout: 600_000 })).stored;
}

test("the demo pack's small bundle, in a short ledger and in a long one", async () => {
  const { product } = await startProduct();

  /** The filing's entries are early and its checkpoints far apart, so every proof is long. */
  async function ledgerOf(entries: number) {
    const { id, admin, reviewer } = await product.tenant({ cast: { reviewer: ["reviewer"] } });
    const host = await admin.host();
    const draft = await approved(host, reviewer);
    await file(host, draft);
    const [filing] = await filingsOf(admin, draft.period);
    let { seq } = await admin.get("/ledger/checkpoint");
    let joiningMs = 0;
    for (let left = RECENT_CHECKPOINTS; left > 0; left--) {
      ({ seq } = await lengthenLedger(product, id, Math.ceil((entries - seq) / left)));
      const start = performance.now();
      await admin.get("/ledger/checkpoint");
      await grown(product, id);
      joiningMs += performance.now() - start;
    }
    const download = async () => {
      const { status, bytes } = await admin.api("GET", `/filings/${filing.id}/bundle?proof=inclusion`);
      expect(status).toBe(200);
      return bytes;
    };
    async function exports() {
      const latencies = [];
      while (latencies.length < EXPORTS_A_ROUND) {
        const start = performance.now();
        await download();
        latencies.push(performance.now() - start);
      }
      return { perSecond: (1000 * EXPORTS_A_ROUND) / latencies.reduce((sum, ms) => sum + ms), latencies };
    }
    return { download, exports, joiningMs };
  }

  const [short, long] = [await ledgerOf(1_000), await ledgerOf(ENTRIES)];
  const figures = await interleave({ short: short.exports, long: long.exports }, ROUNDS);
  reportRounds(figures);
  const zip = await long.download();
  const proofs = unzipSync(zip)["proofs.json"];
  const { inclusion, consistency } = JSON.parse(Buffer.from(proofs).toString());
  expect(consistency).toHaveLength(RECENT_CHECKPOINTS);
  const size = `${ENTRIES.toLocaleString("en")} entries`;
  report({
    [`seconds for ${size} to join the tree`]: (long.joiningMs / 1000).toFixed(1),
    "inclusion proofs": inclusion.length,
    "consistency proofs": consistency.length,
    "bytes in the zip": zip.length,
  });
  score(`The proofs in a small bundle, at ${size}`, proofs.length / 1000, { most: 50, unit: " KB" });
  score(`A small bundle's export at ${size}, to that at 1,000`, figures.long.p50 / figures.short.p50, { most: 2 });
}, 900_000);

test("proxied writes, with the tree and before it", async () => {
  const url = `${(await startPeer("upstream.mjs", { REVISION: MODERN })).url}/mcp`;
  async function writesOn({ product, admin }) {
    await register(admin, "upstream", {
      kind: "mcp",
      url,
      namespace: "",
      effects: { echo: "write" },
      policy: { rules: [ALL] },
    });
    const host = await hostOf(MODERN, admin.mcpUrl(), await admin.hostToken());
    let calls = 0;
    const next = () => {
      const text = `call ${++calls}`;
      return host("tools/call", { name: "echo", arguments: { text } }, ({ content }) => content[0].text === text);
    };
    return () => saturate({ url: product.origin, next }, 64, WRITE_SECONDS);
  }
  const current = await startBuild();
  const [{ id }] = await current.product.sql("select id from directory.tenants");
  const [writes, before] = [await writesOn(current), await writesOn(await startBuild(cli))];
  let stored = 0;
  // What the job has left when a round ends counts as part of that round.
  async function now() {
    const { perSecond, latencies } = await writes();
    const start = performance.now();
    stored = await grown(current.product, id);
    return { perSecond: (perSecond * WRITE_SECONDS) / (WRITE_SECONDS + (performance.now() - start) / 1000), latencies };
  }
  const figures = await interleave({ now, before }, ROUNDS);
  reportRounds(figures);
  report({ "entries that the job took in meanwhile": stored });
  expect(stored).toBeGreaterThan(0);
  score("Proxied writes a second, to those before the tree", figures.now.perSecond / figures.before.perSecond, {
    least: 0.9,
  });
}, 900_000);
