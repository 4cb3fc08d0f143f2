import { expect, it } from "vitest";
import { combine } from "./combine.ts";

const POLICY = "rules:\n  - name: all\n    access: allow\n";
const LIMIT = "    maxRows: 5\n";
const DENY = "  - name: no refunds\n    access: deny\n";

it("keeps a limit on the rule that it was written for, whoever added the next rule", () => {
  expect(combine(POLICY, POLICY + LIMIT, POLICY + DENY)).toBe(POLICY + LIMIT + DENY);
  expect(combine(POLICY, POLICY + DENY, POLICY + LIMIT)).toBe(POLICY + LIMIT + DENY);
});

it("takes changes to different lines from both, and a change that both made once", () => {
  expect(combine("a\nb\nc\nd\ne", "A\nb\nC\nd\ne", "a\nb\nC\ne\nf")).toBeUndefined();
  expect(combine("a\nb\nc\nd\ne", "A\nb\nC\nd\ne", "a\nb\nC\nd\nf")).toBe("A\nb\nC\nd\nf");
});

it("gives nothing if both changed one line, or one added to what the other removed", () => {
  expect(combine("a\nb", "a\nmine", "a\ntheirs")).toBeUndefined();
  expect(combine("a\nb\nc\nd", "a\nb\nnew\nc\nd", "a\nd")).toBeUndefined();
});
