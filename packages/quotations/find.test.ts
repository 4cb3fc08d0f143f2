import fc from "fast-check";
import { expect, it } from "vitest";
import { findQuotations, nearestPassages } from "./find.ts";

function passage(search, text, quote, type = "text/markdown") {
  const steps = search(text, type, [quote]);
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value[0] && text.slice(step.value[0].start, step.value[0].end);
}

it.each([
  ["Keys are\r\n  rotated\u00a0yearly.", "keys are rotated yearly", "text/plain"],
  ["| R-1 | Flood | **Open** |", "R-1, Flood, Open", "text/markdown"],
  ['R-1,"Flood, fire",4,500,Open', "| R-1 | Flood, fire | 4 | 500 | Open |", "text/csv"],
  ["R-1,4,500", "R-1 4", "text/csv"],
  ["Use \\*strong\\* keys \\& [tokens](https://a.example) now", "Use *strong* keys & tokens now", "text/markdown"],
  ["R&amp;D<br>isn’t in scope", "R&D isn't in scope", "text/markdown"],
  ["> Access is\n> reviewed", "Access is reviewed", "text/markdown"],
  ["the con\u00adﬁden-\ntial café", "the confidential cafe\u0301", "text/markdown"],
  ['{"note": "first\\nsecond caf\\u00e9"}', "first second café", "application/json"],
  ["访问权限每\n季度审查一次", "权限每季度审查", "text/plain"],
  ["Kept for ~~365~~ 90 days", "Kept for 90 days", "text/markdown"],
  ["Kept for ~~365~~ 90 days", "Kept for ~~365~~ 90 days", "text/markdown"],
  ["About \\~~5~ of them", "About 5 of them", "text/markdown"],
])("finds in %j the quotation %j", (text, quote, type) => {
  expect(passage(findQuotations, text, quote, type)).toBeDefined();
});

it.each([
  ["Kept for ~~365~~ 90 days", "Kept for 365"],
  ["Kept for ~~365~~ 90 days", "Kept for ~~30~~ 90 days"],
  ["~~MFA is required.~~", "MFA is required"],
  ["~~MFA is required.~~", "~~MFA is required.~~"],
  ["<del>MFA is\nrequired.</del>", "MFA is required"],
  ["Kept for 190 days", "90 days"],
  ["It took 2.5 hours", "5 hours"],
  ["It took 2.5 hours", "It took 25 hours"],
  ["We lost 5,000 records", "We lost 5"],
  ["A change of -5 points", "5 points"],
  ["| 1 | 0 |", "10"],
  ["Uptime < 99%", "Uptime > 99%"],
  ["Data is unencrypted", "encrypted"],
  ["MFA is not required", "MFA is required"],
  ["| a | b |", " | "],
])("does not find in %j the quotation %j", (text, quote) => {
  expect(passage(findQuotations, text, quote)).toBeUndefined();
});

it("finds any run of words however they are spaced, also where two stretches of a long text meet", () => {
  const words = Array.from({ length: 21_000 }, (_, index) => `w${index}x`);
  const gaps = fc.constantFrom(" ", "\n", " | ", ", ", "\t");
  const text = words.join(" ");
  fc.assert(
    fc.property(fc.integer({ min: 19_950, max: 20_010 }), gaps, (from, gap) => {
      const run = words.slice(from, from + 60);
      expect(passage(findQuotations, text, run.join(gap))).toBe(run.join(" "));
    }),
    { seed: 18, numRuns: 4 },
  );
});

it("gives the passage that is most like a quotation, and none if no word is shared", () => {
  const text = "Backups run daily and are kept.\n\nAccess is reviewed every quarter by the owner.\n\nKeys are rotated.";
  expect(passage(nearestPassages, text, "Access is reviewed every month by the owner")).toBe(
    "Access is reviewed every quarter by the owner",
  );
  expect(passage(nearestPassages, text, "penetration test")).toBeUndefined();
});
