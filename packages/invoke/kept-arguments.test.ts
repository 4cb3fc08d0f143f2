import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_KEPT_ARGUMENT_CHARS } from "#core";
import { blanked } from "./kept-arguments.ts";

it.each([
  ["at any depth, in any case", { a: [{ b: { IBAN: "X1" } }] }],
  ["with other separators", { "i-ban": "X1" }],
  ["with all that it holds", { iban: { digits: ["X1"] } }],
  ["in JSON that is given as text", { body: '{"payee": {"Iban": "X1"}}' }],
  ["in such text that is broken", { body: '{"iban": "X1' }],
  ["with the prefix of a request's part", { query_iban: "X1" }],
  ["in a name that is a path", { "filter[iban]": "X1", "iban.eq": "X1" }],
  ["in a list of names and values", { fields: [{ name: "IBAN", value: "X1" }] }],
  [
    "in such a list with capitals",
    { Tags: [{ Key: "iban", Value: "X1" }], Filters: [{ Name: "iban", Values: ["X1"] }] },
  ],
  ["in a list as text that begins with a plain value", { params: '["pay", {"iban": "X1"}]' }],
  ["and secrets that nobody named", { client_secret: "X1", "X-Api-Key": "X1", accessToken: "X1", Password: "X1" }],
])("blanks a field %s", (_, input) => {
  const kept = blanked({ ...input, amount: 5, note: "rent" }, ["iban"]);
  expect(JSON.stringify(kept)).not.toContain("X1");
  expect(kept).toMatchObject({ amount: 5, note: "rent" });
});

it("cuts what is long, wide or deep, and says so", () => {
  const deep = JSON.parse(`${'{"a":'.repeat(2_000)}1${"}".repeat(2_000)}`);
  const wide = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`k${n}`, n]));
  for (const input of [{ text: "x".repeat(1e6) }, { list: Array(1e5).fill("abc") }, deep, wide]) {
    const kept = JSON.stringify(blanked(input, []));
    expect(kept.length).toBeLessThan(MAX_KEPT_ARGUMENT_CHARS + 100);
    expect(kept).toContain("[cut]");
  }
});

it("gives only what Postgres can store", () => {
  const text = fc.array(fc.constantFrom("\0", "\ud83d", "\ude00", "a".repeat(999))).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.dictionary(text, text), (input) => {
      expect(JSON.stringify(blanked(input, []))).not.toMatch(/\\u(0000|d[89a-f])/);
    }),
    { seed: 19 },
  );
});
