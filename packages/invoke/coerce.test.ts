import { expect, it } from "vitest";
import { coerce } from "./coerce.ts";

const schema = {
  type: "object",
  properties: {
    text: { type: "string" },
    count: { type: "integer" },
    flag: { type: "boolean" },
    list: { type: "array" },
    any: {},
  },
  required: ["text"],
};

it.each([
  [undefined, {}],
  [
    { text: "5", count: "5", flag: "true", list: "[1]" },
    { text: "5", count: 5, flag: true, list: [1] },
  ],
  [
    { text: null, count: null, extra: null },
    { text: null, extra: null },
  ],
  [
    { count: "five", flag: "1", list: "{}", any: "5" },
    { count: "five", flag: "1", list: "{}", any: "5" },
  ],
])("reads %j as %j", (input, expected) => {
  expect(coerce(schema, input)).toEqual(expected);
});
