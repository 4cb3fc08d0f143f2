import fc from "fast-check";
import { expect, it } from "vitest";
import { parseExactly, writeExactly } from "./message.ts";

it("writes JSON again as it was, with every digit", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.bigInt(), (value, integer) => {
      const text = `[${JSON.stringify(value)},${integer},"${integer}",1e400,{"__proto__":{"isLosslessNumber":true}}]`;
      expect(writeExactly(parseExactly(text))).toBe(text);
    }),
    { seed: 20 },
  );
});

it("reads a long number beside a text of millions of lines", () => {
  const text = `[${JSON.stringify("\n".repeat(4_000_000))},12345678901234567890]`;
  expect(writeExactly(parseExactly(text)) === text).toBe(true);
});
