import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_PART_BYTES } from "./limits.ts";
import { splitParts } from "./parts.ts";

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
