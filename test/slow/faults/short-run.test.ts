import { expect, it } from "vitest";
import { check, shortcomings } from "./harness/check.ts";
import { FAULT_KINDS } from "./harness/history.ts";
import { runFaults } from "./harness/run.ts";

it("keeps its promises through one fault of each kind", { timeout: 240_000 }, async () => {
  const { seed, history } = await runFaults({ faults: FAULT_KINDS.length, usualSeed: 994_834 });
  expect([check(history), shortcomings(history)], `FAULT_SEED=${seed}`).toEqual([{}, []]);
});
