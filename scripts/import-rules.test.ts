import { expect, test } from "vitest";
import { faultsIn, unusedDependencies } from "./import-rules.mjs";

const manifest = {
  imports: {
    "#core": "./packages/core/index.ts",
    "#documents": "./packages/documents/index.ts",
    "#api": "./packages/api/index.ts",
    "#db": "./packages/db/index.ts",
    "#identity": "./packages/identity/index.ts",
    "#gateway": "./apps/gateway/index.ts",
  },
  dependencies: { "@scope/library": "1.0.0", react: "1.0.0" },
  devDependencies: { vite: "1.0.0" },
};

test.each([
  ["packages/db/a.ts", 'import { a } from "#core";'],
  ["packages/db/deep/a.ts", 'export * from "../b.ts";'],
  ["packages/db/a.ts", 'import a from "@scope/library/part";\nimport fs from "node:fs";'],
  ["packages/core/a.ts", 'import manifest from "../../package.json";'],
  ["packages/core/a.ts", '// Never write `as Principal`, or import("#db").'],
  ["packages/identity/a.ts", "const a = member as Principal;"],
  ["apps/cli/a.ts", 'const gateway = await import("#gateway");'],
  ["apps/console/a.tsx", 'import type { A } from "#gateway";\nimport React from "react";'],
  ["apps/console/a.tsx", 'import { a } from "#api";'],
  ["apps/console/vite.config.ts", 'import { defineConfig } from "vite";'],
  ["packages/db/a.ts", 'import type { Plugin } from "vite";'],
])("%s may hold %j", (path, source) => {
  expect(faultsIn(path, source, manifest)).toEqual([]);
});

test.each([
  ["packages/core/a.ts", '\nimport type {\n  A,\n} from "#db";', 'a.ts:2: "#db" is not below packages/core'],
  ["packages/identity/a.ts", 'export { a } from "#documents";', "is not below packages/identity"],
  ["packages/mcp/a.ts", 'await import("#gateway");', "is not below packages/mcp"],
  ["packages/db/a.ts", 'import "../core/limits.ts";', "leaves packages/db"],
  ["packages/db/a.ts", 'import * as a from "#core/limits.ts";', 'not in the "imports"'],
  ["packages/db/a.ts", 'import a, { b } from "undeclared";', "not declared in package.json"],
  ["apps/console/a.tsx", 'import { type A } from "#db";', "would run in the console"],
  ["packages/api/a.ts", 'import { a } from "#db";', "would run in the console"],
  ["packages/api/a.ts", 'import { a } from "node:crypto";', "would run in a browser"],
  ["packages/api/a.ts", 'import a from "@scope/library";', "would run in a browser"],
  ["apps/gateway/a.ts", "const a = {} as unknown as Principal;", "only packages/identity"],
  ["packages/db/a.ts", 'import { build } from "vite";', 'belongs in "dependencies"'],
  ["apps/console/a.tsx", 'await import("vite/client");', 'belongs in "dependencies"'],
  ["packages/new/a.ts", "", "has no place in the import order"],
])("%s may not hold %j", (path, source, fault) => {
  expect(faultsIn(path, source, manifest)).toEqual([expect.stringContaining(fault)]);
});

test("a dependency is unused unless the product runs it", () => {
  const sources = new Map([
    ["packages/db/a.ts", 'import a from "@scope/library/part";\nimport type { B } from "react";'],
    ["apps/console/vite.config.ts", 'import b from "react";'],
  ]);
  expect(unusedDependencies(sources, manifest)).toEqual([expect.stringContaining('"react"')]);
});
