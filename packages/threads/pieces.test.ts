import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { JSON_PIECE_CHARS, MAX_TURN_MS, mapStrings } from "#core";
import { parseInPieces } from "./parse.ts";
import { changeInPieces, piecesOf, stringifyInPieces } from "./pieces.ts";
import { inTurn } from "./turns.ts";

const SEEDED = { seed: 15, numRuns: 40 };
const small = fc.jsonValue({ maxDepth: 2, stringUnit: "binary" });
const long = fc
  .string({ unit: fc.constantFrom(...'a"\\,]}\n\u0001😀é'), minLength: 1 })
  .map((text) => text.repeat(Math.ceil((1.5 * JSON_PIECE_CHARS) / text.length)));
const many = small.map((value) =>
  Array(Math.ceil((2 * JSON_PIECE_CHARS) / (JSON.stringify(value).length + 8))).fill(value),
);
const wide = many.map((list) => Object.fromEntries(list.map((value, at) => [`k${at}`, value])));
const part = fc.oneof(small, long, many, wide);
const keys = fc.constantFrom("a", "__proto__", "", '"', "7");
const large = fc.oneof(
  fc.array(part, { minLength: 1, maxLength: 4 }),
  fc.array(fc.tuple(keys, fc.array(part, { maxLength: 2 })), { minLength: 1, maxLength: 3 }).map(Object.fromEntries),
);
const ROWS = Array.from({ length: 20_000 }, (_, id) => ({ id, name: `row ${id}` }));

it("reads, writes and changes large JSON exactly as doing it at once would", () =>
  fc.assert(
    fc.asyncProperty(large, fc.constantFrom(0, 1), async (value, indent) => {
      const text = JSON.stringify(value);
      const change = (some) => mapStrings(some, (string) => string.replaceAll("a", "bb"));
      expect((await stringifyInPieces("t", value)) === text).toBe(true);
      expect(JSON.stringify(await parseInPieces("t", JSON.stringify(value, null, indent))) === text).toBe(true);
      expect(JSON.stringify(await changeInPieces("t", value, change)) === JSON.stringify(change(value))).toBe(true);
    }),
    SEEDED,
  ));

it.each([
  "[L,]",
  "[,L]",
  "[L,,1]",
  "[L 1]",
  "[L}",
  "[L",
  "[L]]",
  '{"a":L,}',
  '{"a" L}',
  "{a:L}",
  "[L,tru]",
  '[L,"a]',
  "[L, ,L]",
])("refuses %s, where L is long", async (shape) => {
  for (const inner of [JSON.stringify(ROWS), JSON.stringify("x".repeat(2 * JSON_PIECE_CHARS))])
    await expect(parseInPieces("t", shape.replaceAll("L", inner))).rejects.toThrow(SyntaxError);
});

it("never takes on more than a piece at once, and copies nothing that stays the same", async () => {
  const value = { data: { rows: ROWS }, gone: undefined };
  const lengths = [...piecesOf(value)].map(({ length }) => length);
  await parseInPieces("t", JSON.stringify(value), (text) => lengths.push(text.length) && JSON.parse(text));
  const same = await changeInPieces("t", value, (some) => lengths.push(JSON.stringify(some).length) && some);
  expect(same).toBe(value);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(JSON_PIECE_CHARS + 2);
});

it("makes a tenant that has had its time wait for the next turn, and nobody else", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  const order = [];
  const work = (tenant) =>
    inTurn(tenant, () => {
      order.push(tenant);
      now += MAX_TURN_MS;
    });
  await new Promise(setImmediate);
  setImmediate(() => order.push("next turn"));
  await Promise.all([work("busy"), work("busy"), work("quiet")]).finally(() => clock.mockRestore());
  expect(order).toEqual(["busy", "quiet", "next turn", "busy"]);
});
