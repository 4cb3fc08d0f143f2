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
