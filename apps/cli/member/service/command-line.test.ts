import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { inertLine } from "../terminal/inert.ts";
import { commandLine } from "./command-line.ts";
import { readFlags } from "./flags.ts";

const inputSchema = {
  type: "object",
  properties: {
    title: { type: "string" },
    per_page: { type: "integer" },
    perPage: { type: "integer" },
    id: { type: ["integer", "string"] },
    json: { type: "string" },
    draft: { type: "boolean" },
    "a=b c": { type: "string" },
    tags: { type: "array", items: { type: "string" } },
    tree: { $ref: "#/$defs/tree" },
  },
  $defs: {
    tree: {
      allOf: [{ $ref: "#/$defs/tree" }],
      properties: { size: { type: "number" }, left: { $ref: "#/$defs/tree" } },
    },
  },
};

it.each([
  ["--title 007 --no-draft", { title: "007", draft: false }],
  ["--draft false --title=--x", { draft: false, title: "--x" }],
  ["--perPage 2 --per_page -1", { perPage: 2, per_page: -1 }],
  ["--id 9007199254740993", { id: "9007199254740993" }],
  ["--id 12", { id: 12 }],
  ['--tags a,b --tags ["c","d"]', { tags: ["a,b", "c", "d"] }],
  ["--tree.left.size 1.5 --tree.size 2", { tree: { left: { size: 1.5 }, size: 2 } }],
  ["--tree.size 10.50", { tree: { size: 10.5 } }],
  ["--tree.size 1790000000.120400", { tree: { size: "1790000000.120400" } }],
  ["--input.json x", { json: "x" }],
])("reads %s", (line, input) => {
  expect(readFlags(line.split(" "), inputSchema)).toEqual({ input, faults: [] });
});

it.each([
  ["--titel x", "There is no flag --titel. Did you mean --title?"],
  ["--per-page 1", "There is no flag --per-page"],
  ["--title --draft", "--title needs a value"],
  ["--title a --title b", "takes one value"],
  ['--tree {"size":0.12345678901234567891}', "tree.size has more digits"],
  ["--title two words", '"words" belongs to no flag'],
])("refuses %s", (line, fault) => {
  expect(readFlags(line.split(" "), inputSchema).faults).toEqual([expect.stringContaining(fault)]);
});

it("writes lines that a real shell and the flag reader turn back into the same input", () => {
  const awkward = fc.constantFrom(
    "'",
    '"',
    "$HOME",
    "\\",
    "\n",
    " ",
    "--",
    "~",
    "*",
    "!",
    "#",
    "\u001b",
    "\u202e",
    "é",
    "1",
    "[]",
  );
  const text = fc.array(awkward, { maxLength: 4 }).map((parts) => parts.join(""));
  const fields = {
    title: text,
    json: text,
    "a=b c": text,
    id: text,
    draft: fc.boolean(),
    perPage: fc.integer(),
    tags: fc.array(text),
  };
  const inputs = fc.sample(fc.record({ ...fields, tree: fc.record({ name: text }) }, { requiredKeys: [] }), {
    seed: 5,
    numRuns: 300,
  });
  const lines = inputs.map((input) =>
    commandLine(["run"], { name: "x", inputSchema }, JSON.parse(JSON.stringify(input))),
  );
  expect(lines.map(inertLine)).toEqual(lines);
  const script = `countersign() { printf '%s\\0' "$@"; echo; }\n${lines.join("\n")}`;
  const read = execFileSync("sh", { input: script, encoding: "utf8" })
    .trimEnd()
    .split("\n")
    .map((line) => {
      const words = line.split("\0").slice(2, -1);
      const base = words.at(-2) === "--input" ? JSON.parse(words.splice(-2)[1]) : {};
      return readFlags(words, inputSchema, base);
    });
  expect(read).toEqual(inputs.map((input) => ({ input, faults: [] })));
});
