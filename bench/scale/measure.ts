import { expect, test } from "vitest";
import { modernHost } from "../calls.ts";
import { interleave, pace, percentile } from "../load.ts";
import { reportRounds, score } from "../report.ts";
import { startProduct } from "../servers.ts";
import { DOCUMENTS, ENTRIES, fillTenants, REQUESTS, textOf } from "./tenants.ts";

const PER_SECOND = 200;
const SECONDS = 4;
const LIST_RUNS = 5;

const WORK = {
  reads({ slug, mcp }, turn: number) {
    const document = (turn * 37) % DOCUMENTS;
    const isRight = ({ contents }) => contents[0].text === textOf(slug, document);
    return modernHost(`/t/${slug}/mcp`, mcp)("resources/read", { uri: `library://documents/d${document}` }, isRight);
  },
  lists: ({ slug, mcp }) =>
    modernHost(`/t/${slug}/mcp`, mcp)("resources/list", {}, ({ resources }) => resources.length === 50),
  "the inbox": ({ api }) => ({
    path: "/api/v1/approvals?state=pending",
    headers: { authorization: `Bearer ${api}` },
    check: (answer, status) => status === 200 && answer.items.length === REQUESTS,
  }),
};

/** Each kind of work, going round all of a product's tenants. */
async function workOn(count: number) {
  const { product } = await startProduct();
  const tenants = await fillTenants(product, count);
  const [rows] = await product.sql(`
    select (select count(*)::int from tenant.document_versions) as documents, (select count(*)::int from tenant.ledger) as entries`);
  expect(rows).toEqual({ documents: count * DOCUMENTS, entries: count * ENTRIES });
  const rounds = [];
  for (const [name, call] of Object.entries(WORK)) {
    let sent = 0;
    // No document is read twice, so the smaller product gains nothing from its cache of texts.
    const next = () => call(tenants[sent % count], Math.floor(sent++ / count));
    // Each tenant has been here before, as on a replica that has run for a while.
    await pace({ url: product.origin, next }, PER_SECOND, 1_000 / PER_SECOND);
    rounds.push([name, () => pace({ url: product.origin, next }, PER_SECOND, SECONDS)]);
  }
  return Object.fromEntries(rounds);
}

test("reads, lists and the inbox with 1,000 tenants, and with 100", async () => {
  const [many, few] = [await workOn(1_000), await workOn(100)];
  for (const name of Object.keys(WORK)) {
    const ratios = [];
    while (ratios.length < (name === "lists" ? LIST_RUNS : 1)) {
      const figures = await interleave({ [`${name}, 1000 tenants`]: many[name], [`${name}, 100 tenants`]: few[name] });
      reportRounds(figures);
      ratios.push(figures[`${name}, 1000 tenants`].p99 / figures[`${name}, 100 tenants`].p99);
    }
    score(`p99 of ${name} with 1,000 tenants, to that with 100`, percentile(ratios, 0.5), { most: 1.5 });
  }
});
