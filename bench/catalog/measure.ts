import { expect, test } from "vitest";
import { documentOf, SLUG, URI } from "../calls.ts";
import { interleave, saturate } from "../load.ts";
import { tenantWithCommands } from "../providers.ts";
import { reportRounds, score } from "../report.ts";
import { startProduct } from "../servers.ts";

/** A replica on which every tenant has listed its tools. Gives a round of reads by all of them in turn. */
async function replicaWith(tenants: number, providers: number) {
  const { product } = await startProduct();
  const text = documentOf(8_192);
  const reads = [];
  while (reads.length < tenants) {
    const { admin, host, ask } = await tenantWithCommands(product, providers);
    await admin.upload(SLUG, text);
    expect((await ask("tools/list")).start).toContain("search_commands");
    expect((await ask("tools/call", { name: `p${providers - 1}_op_1` })).start).toContain('"status":200');
    reads.push(host("resources/read", { uri: URI }, ({ contents }) => contents[0].text === text));
  }
  let turn = 0;
  return () => saturate({ url: product.origin, next: () => reads[turn++ % tenants] }, 1, 2);
}

test("a built-in read does not depend on how many commands a replica has", async () => {
  const figures = await interleave({
    "5,000 commands": await replicaWith(1, 1),
    "500,000 commands": await replicaWith(5, 20),
  });
  reportRounds(figures);
  const ratio = figures["500,000 commands"].p50 / figures["5,000 commands"].p50;
  score("A built-in read with 500,000 commands on the replica, against 5,000", ratio, { most: 1.5 });
});
