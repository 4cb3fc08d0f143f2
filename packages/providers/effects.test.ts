import { expect, it } from "vitest";
import { effectOf, patternKeysOf, patternWarnings } from "./effects.ts";

const tool = (key: string) => ({ kind: "command", key, givenName: `fs_${key}`, defaultEffect: "consequential" });
const EMPTY = { effects: {}, names: {}, entries: [] };

function saved(before, changes) {
  const next = { ...before, ...changes };
  return { ...next, patternKeys: patternKeysOf(before, next) };
}
const having = (effects, ...keys: string[]) => saved(EMPTY, { effects, entries: keys.map(tool) });
const grown = (record, key: string) => saved(record, { entries: [...record.entries, tool(key)] });
const effect = (record, key: string) => effectOf(record, tool(key));

it.each([
  ["the service's name", { "read_*": "read" }, "read"],
  ["the name here", { "fs_read_*": "read" }, "read"],
  ["its own entry first", { "read_*": "read", read_file: "write" }, "write"],
  ["a pattern before the lone star", { "read_*": "write", "*": "read" }, "write"],
  ["the strictest of two that overlap", { "read_*": "read", "*_file": "write" }, "write"],
  ["the narrower of two", { "fs_*": "consequential", "fs_read_*": "read" }, "read"],
  ["no pattern that does not fit", { "list_*": "read" }, "consequential"],
])("takes %s", (_, effects, expected) => expect(effect(having(effects, "read_file"), "read_file")).toBe(expected));

it("lowers no command that appears later, also when the pattern is saved again or raised", () => {
  const later = grown(having({ "read_*": "read" }, "read_file"), "read_and_delete");
  for (const record of [
    later,
    saved(later, { effects: { "read_*": "read", a: "write" } }),
    saved(later, { effects: { "read_*": "write" } }),
  ])
    expect(effect(record, "read_and_delete")).toBe("consequential");
  expect(patternWarnings(later)).toEqual([expect.stringContaining("fs_read_and_delete")]);
});

it("does not lower a command that went and came back", () => {
  const gone = saved(having({ "read_*": "read" }, "read_file"), { entries: [] });
  expect(effect(grown(gone, "read_file"), "read_file")).toBe("consequential");
});

it("raises a later command, which only the lone star lowers", () => {
  const record = having({ "*": "read", "fs_d*": "consequential", "fs_describe_*": "read" }, "list");
  expect(["stat", "delete", "describe_and_drop"].map((key) => effect(grown(record, key), key))).toEqual([
    "read",
    "consequential",
    "consequential",
  ]);
});

it("stays a pattern when a later command is named like it", () => {
  const lowering = grown(having({ "read_*": "read" }, "read_file"), "read_*");
  expect(["read_file", "read_*"].map((key) => effect(lowering, key))).toEqual(["read", "consequential"]);
  const raising = grown(having({ "*": "read", "drop_*": "consequential" }, "drop_table"), "drop_*");
  expect(effect(raising, "drop_table")).toBe("consequential");
});
