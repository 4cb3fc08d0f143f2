import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { digestOf } from "./digest.ts";
import { httpInputDigest, toolCallDigest, toolInputDigest } from "./input-digest.ts";
import { sha256 } from "./sha256.ts";

const callWith = (text: string) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":${text}}}`;

it("digests arguments as RFC 8785 does, however they were written", () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (input) => {
      expect(toolInputDigest(input)).toBe(digestOf(input));
      expect(toolCallDigest(callWith(JSON.stringify(input, null, 1)))).toBe(digestOf(input));
    }),
    { seed: 20 },
  );
  expect(toolCallDigest(callWith('{"b":1.50,"a":"\\u00e9"}'))).toBe(sha256('{"a":"é","b":1.5}'));
});

it("keeps every digit of a long integer, and tells it from a string", () => {
  const expected = sha256('{"ids":[9007199254740993]}');
  expect(toolInputDigest({ ids: [9007199254740993n] })).toBe(expected);
  expect(toolCallDigest(callWith('{"ids":[9007199254740993]}'))).toBe(expected);
  expect(toolCallDigest(callWith('{"ids":[9007199254740992]}'))).not.toBe(expected);
  expect(toolCallDigest(callWith('{"ids":["9007199254740993"]}'))).not.toBe(expected);
});

it("covers a key named __proto__", () => {
  expect(toolCallDigest(callWith('{"__proto__":{"a":1}}'))).toBe(sha256('{"__proto__":{"a":1}}'));
});

it("digests an operation's method, path and body", () => {
  expect(httpInputDigest("post", "/orders?dry=1", "{}")).toBe(sha256(`POST\n/orders?dry=1\n${sha256("{}")}`));
  expect(httpInputDigest("DELETE", "/orders/1")).toBe(sha256(`DELETE\n/orders/1\n${sha256("")}`));
});

it("gives the digests that the docs show", () => {
  const page = readFileSync("docs/approval-statement.md", "utf8");
  expect(page).toContain(toolCallDigest(callWith('{"to": "é", "id": 9007199254740993, "amount": 1.50}')));
  expect(page).toContain(httpInputDigest("POST", "/payments?dry=1", '{"amount":5}'));
});
