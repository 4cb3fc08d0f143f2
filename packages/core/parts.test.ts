import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_PART_BYTES } from "./limits.ts";
import { PartedText, splitParts } from "./parts.ts";

it("cuts any text into whole characters that fit, and that join to the text", () => {
  const run = fc.tuple(fc.constantFrom("a", "é", "語", "😀", "word ", "a line\n"), fc.nat(20_000));
  const property = fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
    const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
    const parts = splitParts(text);
    expect(parts.join("") === text).toBe(true);
    expect(parts.every((part) => part.isWellFormed() && Buffer.byteLength(part) <= MAX_PART_BYTES)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it("cuts a text that comes in slices into the same parts", async () => {
  const run = fc.tuple(fc.constantFrom("\ufeff", "a", "é", "語", "😀", "word ", "a line\n"), fc.nat(20_000));
  const property = fc.asyncProperty(
    fc.array(run, { maxLength: 5 }),
    fc.integer({ min: 999, max: 60_000 }),
    async (runs, size) => {
      const text = runs.map(([unit, count]) => unit.repeat(count)).join("");
      const bytes = Buffer.from(text);
      const slices = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect([...(await PartedText.decode(slices))].join("|") === splitParts(text).join("|")).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
