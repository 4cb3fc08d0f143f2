import { beforeAll, test } from "vitest";
import { LEGACY, MODERN } from "../../test/support/members/hosts.ts";
import { documentOf, hostOf, SLUG, URI } from "../calls.ts";
import { earlierCli, startBuild } from "../earlier.ts";
import { interleave, saturate } from "../load.ts";
import { ALL, register } from "../providers.ts";
import { reportRounds, score } from "../report.ts";
import { startPeer } from "../servers.ts";

/** The last commit before each call had its full record. */
const BEFORE = "1663eae";
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const TEXT = documentOf(8_192);

let cli: string;
beforeAll(async () => {
  cli = await earlierCli(BEFORE);
}, 900_000);

test.each([MODERN, LEGACY])("reads and proxied calls, now and at an earlier commit, in %s", async (era) => {
  const url = `${(await startPeer("upstream.mjs", { REVISION: era })).url}/mcp`;
  async function loadsOn({ product, admin }) {
    await admin.upload(SLUG, TEXT);
    const policy = { rules: [ALL, { name: "short", require: "size(input.text) < 1000" }] };
    await register(admin, "upstream", { kind: "mcp", url, namespace: "", effects: { echo: "read" }, policy });
    const host = await hostOf(era, admin.mcpUrl(), await admin.hostToken());
    let calls = 0;
    const read = () => host("resources/read", { uri: URI }, ({ contents }) => contents[0].text === TEXT);
    const call = () => {
      const text = `call ${++calls}`;
      return host("tools/call", { name: "echo", arguments: { text } }, ({ content }) => content[0].text === text);
    };
    return {
      Reads: () => saturate({ url: product.origin, next: read }, 32, 3),
      "Proxied calls": () => saturate({ url: product.origin, next: call }, 16, 3),
    };
  }
  const [now, before] = [await loadsOn(await startBuild()), await loadsOn(await startBuild(cli))];
  for (const load of Object.keys(now)) {
    const figures = await interleave({ now: now[load], before: before[load] }, ROUNDS);
    reportRounds(figures);
    const ratio = figures.now.perSecond / figures.before.perSecond;
    score(`${load} a second, to the earlier commit's (${era.slice(0, 4)})`, ratio, { least: 0.9 });
  }
});
