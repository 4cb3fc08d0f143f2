import fc from "fast-check";
import { expect, it } from "vitest";
import { Shares } from "./shares.ts";

const sharesOf = (more = {}) =>
  new Shares({ total: 10, shareOf: () => 5, waitMs: 60_000, maxWaiting: 100, using: "too much", ...more });
const settle = () => new Promise(setImmediate);

function taker(shares: Shares) {
  const given = [];
  const ask = (holder: string, count: number, taking?) => {
    for (let n = 0; n < count; n++)
      shares.take(holder, taking).then(
        (release) => given.push({ holder, release, amount: taking?.amount ?? 1 }),
        // Some are still waiting when their test ends, and are refused a minute later.
        () => {},
      );
  };
  const heldBy = (holder: string) => given.filter((one) => one.holder === holder).length;
  return { given, ask, heldBy };
}

it("leaves room for a newcomer beside two holders that want everything", async () => {
  const { ask, heldBy } = taker(sharesOf());
  for (const holder of ["a", "b", "c"]) ask(holder, holder === "c" ? 1 : 50);
  await settle();
  expect(["a", "b", "c"].map(heldBy)).toEqual([5, 3, 1]);
});

it("gives what comes back to the holder that has least, although another asked first", async () => {
  const { given, ask } = taker(sharesOf({ total: 2 }));
  ask("a", 9);
  ask("b", 9);
  ask("quiet", 1);
  await settle();
  given[0].release();
  given[0].release();
  await settle();
  given[2].release();
  await settle();
  expect(given.map(({ holder }) => holder)).toEqual(["a", "b", "a", "quiet"]);
});

it("refuses past the queue's length or the wait, says why, and forgets a caller who has gone", async () => {
  const shares = sharesOf({ shareOf: () => 1, maxWaiting: 1, waitMs: 1 });
  await shares.take("a");
  const caller = new AbortController();
  const abandoned = shares.take("a", { signal: caller.signal });
  await expect(shares.take("a")).rejects.toThrow("Your organisation has too much");
  caller.abort(new Error("gone"));
  await expect(abandoned).rejects.toThrow("gone");
  await expect(shares.take("a")).rejects.toMatchObject({ code: "rate_limited", details: { retryAfter: 1 } });
  expect([shares.waiting, shares.tally.report().get("a")]).toEqual([0, { peak: 1, waited: 2, refused: 2 }]);
});

it("never gives out more than the total, and serves everyone in the end", async () => {
  const requests = fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.integer({ min: 1, max: 10 })), {
    size: "medium",
  });
  await fc.assert(
    fc.asyncProperty(requests, async (asked) => {
      const { given, ask } = taker(sharesOf());
      for (const [holder, amount] of asked) ask(holder, 1, { amount });
      for (const _ of asked) {
        await settle();
        expect(given.reduce((sum, { amount }) => sum + amount, 0)).toBeLessThanOrEqual(10);
        given.shift().release();
      }
    }),
    { seed: 15, numRuns: 40 },
  );
});
