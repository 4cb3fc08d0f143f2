import { expect, it } from "vitest";
import { askedField } from "./fields.ts";
import { filterResult } from "./filter.ts";

const hide = [{ name: "private", commands: ["*"], hideFields: ["salary"] }];

it("withholds prose that a result repeats in its structure", () => {
  const text = "Ada, salary: 120000";
  const result = filterResult(hide, {
    content: [{ type: "text", text }],
    structuredContent: { result: text, id: "a" },
  });
  expect(result.structuredContent).toEqual({ result: expect.stringMatching(/^Withheld/), id: "a" });
});

it("filters JSON in a string that repeats a key, and keeps its long numbers", () => {
  const structuredContent = { row: '{"a":1,"a":12345678901234567890,"salary":5}' };
  expect(filterResult(hide, { structuredContent }).structuredContent).toEqual({ row: '{"a":12345678901234567890}' });
});

it("keeps the rest of a result under a limit of rows alone", () => {
  const result = { content: [{ type: "text", text: "plain" }], _meta: { trace: 1 } };
  expect(filterResult([{ name: "few", commands: ["*"], maxRows: 2 }], result)).toEqual(result);
});

it.each(["salary", "SALARY", "body_salary", "query_salary"])("sees that %s sets a hidden field", (name) => {
  expect(askedField({ [name]: 9 }, ["salary"], false)).toBe("salary");
});

it.each([{ content: "text" }, { content: [null] }, { messages: [{ content: null }] }])(
  "does not fail on a result of the wrong shape: %j",
  (result) => {
    const filtered = filterResult([{ name: "private", hideFields: ["salary"] }], { ...result, salary: 1 });
    expect(Object.keys(filtered)).toEqual(Object.keys(result));
  },
);
