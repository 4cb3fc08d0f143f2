import { expect, test } from "vitest";
import { circlesIn } from "./import-circles.mjs";

const circles = (files) => circlesIn(new Map(Object.entries(files)));

test("two ways to one file are no circle", () => {
  const files = {
    "a.ts": 'import "./b.ts";\nimport "./c.ts";',
    "b.ts": 'import "./c.ts";',
    "c.ts": 'import "./d.json";',
  };
  expect(circles(files)).toEqual([]);
});

test.each([
  'import { a } from "../a.ts";',
  'import type { A } from "../a.ts";',
  'export * from "../a.ts";',
  'await import("../a.ts");',
])("%j closes a circle, which is named", (closing) => {
  const files = {
    "main.ts": 'import "./a.ts";',
    "a.ts": 'import "./b.ts";',
    "b.ts": 'import "./in/c.ts";',
    "in/c.ts": closing,
  };
  expect(circles(files)).toEqual(["Imports run in a circle: a.ts -> b.ts -> in/c.ts -> a.ts"]);
});
