import fc from "fast-check";
import { expect, it } from "vitest";
import { SharedReads } from "./shared-reads.ts";

it("never answers a caller from a read that began before they asked", async () => {
  const property = fc.asyncProperty(fc.scheduler(), fc.integer({ min: 1, max: 12 }), async (scheduler, callers) => {
    let committed = 0;
    const reads = new SharedReads(() => scheduler.schedule(Promise.resolve(committed)));
    const calls = Array.from({ length: callers }, async () => {
      await scheduler.schedule(Promise.resolve());
      const known = ++committed;
      expect(await reads.get("tenant")).toBeGreaterThanOrEqual(known);
    });
    await scheduler.waitFor(Promise.all(calls));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it("serves all who wait together with one read, and recovers from a failed one", async () => {
  let count = 0;
  const reads = new SharedReads(async () => {
    if (++count === 1) throw new Error("lost");
    return count;
  });
  const together = () => Promise.all(Array.from({ length: 100 }, () => reads.get("tenant")));
  await expect(together()).rejects.toThrow("lost");
  expect(new Set(await together())).toEqual(new Set([2]));
});
