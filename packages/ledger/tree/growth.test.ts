import { expect, it, onTestFinished, vi } from "vitest";
import { TREE_PAGE_ENTRIES, TREE_STEP_MS } from "#core";
import { useBareLedgers } from "../../../test/support/services/bare-ledger.ts";
import { handOutCheckpoint, proveBundle } from "../proofs.ts";
import { checkNodes } from "./check.ts";
import { growTree } from "./growth.ts";

const bare = useBareLedgers();
const storedUpTo = async ({ own }) =>
  (await own("select max(last_seq)::int from tenant.ledger_nodes where true"))[0].max;

it("leaves the rest to another job when its time is up", async () => {
  const tenant = await bare.tenant(2 * TREE_PAGE_ENTRIES);
  vi.setSystemTime(Date.now());
  onTestFinished(() => void vi.useRealTimers());
  const growing = growTree(bare.db, tenant.id);
  vi.setSystemTime(Date.now() + TREE_STEP_MS + 1);
  await growing;
  expect([await storedUpTo(tenant), await tenant.jobs()]).toEqual([TREE_PAGE_ENTRIES, ["grow_tree"]]);
});

it("ends before a missing entry", async () => {
  const tenant = await bare.tenant(800);
  await tenant.own("delete from tenant.ledger where seq = 300");
  await growTree(bare.db, tenant.id);
  expect([await storedUpTo(tenant), await tenant.jobs()]).toEqual([256, []]);
});

it("finds a node that should not be there", async () => {
  const { id, own } = await bare.tenant(300);
  await growTree(bare.db, id);
  await own("insert into tenant.ledger_nodes select tenant_id, 200, 3, hash from tenant.ledger_nodes where true");
  expect(await bare.ledger.read(id, (tx) => checkNodes(tx, { after: 0, upTo: 300 }))).toMatchObject({ seq: 193 });
});

it("signs a checkpoint with no root while a node is missing, and later proves that checkpoint's entry", async () => {
  const { id, own, grow } = await bare.tenant(512);
  await growTree(bare.db, id);
  await own("delete from tenant.ledger_nodes where level = 9");
  const { hash, root } = await handOutCheckpoint(bare, id);
  expect(root).toBeUndefined();
  await Promise.all([own("delete from tenant.ledger_nodes where true"), grow(1)]);
  const { proofs } = await proveBundle(bare, id, { entry: 1, small: { entries: [1] } });
  expect(proofs.consistency).toMatchObject([{ from: 512, to: 513, entry: { hash } }]);
});
