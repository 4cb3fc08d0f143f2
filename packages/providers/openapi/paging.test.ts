import { expect, test } from "vitest";
import { adapt } from "./adapt.ts";
import { specOf } from "./operations.ts";
import { continuationOf } from "./paging.ts";
import { requestOf } from "./request.ts";

const CUT = { incomplete: true };
const link = (target: string) => ({ link: `<https://example.com/x?page=1>; rel="first", <${target}>; rel=next` });

test.each([
  ["page q", { q: "a" }, [1], link("/moved?page=2&q=a&other=1"), { next: { q: "a", page: 2 } }],
  ["page", { page: 2 }, [1], link("?page=2"), CUT],
  ["q", {}, [1], link("?page=2"), CUT],
  ["pageToken", {}, { files: [], nextPageToken: "t" }, {}, { next: { pageToken: "t" } }],
  ["cursor", {}, { members: [1], response_metadata: { next_cursor: "" } }, {}, {}],
  ["cursor", { cursor: "c" }, { items: [1], next_cursor: "c" }, {}, CUT],
  ["starting_after", {}, { data: [{ id: "a" }], has_more: true }, {}, { next: { starting_after: "a" } }],
  ["offset", {}, { results: [1], next: "https://example.com/x?offset=1" }, {}, { next: { offset: 1 } }],
  ["offset limit", { limit: 2 }, [1, 2], {}, { next: { limit: 2, offset: 2 } }],
  ["offset limit", { limit: 2, offset: 2 }, [3], {}, {}],
  ["offset limit", { limit: 2 }, [1, 2], { "x-total-count": "2" }, {}],
  ["page limit", { limit: 500 }, { items: [1, 2], total: 3 }, {}, { next: { limit: 500, page: 2 } }],
  ["page limit", { limit: 2, page: 2 }, { items: [3], total: 3 }, {}, {}],
  ["page", { page: 2 }, { items: [1], meta: { total_pages: 2 } }, {}, {}],
  ["page", { page: 9 }, [], {}, {}],
  [
    "continue resourceVersion",
    { resourceVersion: "0" },
    { items: [], metadata: { continue: "t" } },
    {},
    { next: { continue: "t" } },
  ],
  ["continue", {}, { items: [1], metadata: { continue: "" } }, {}, {}],
  ["q", {}, { items: [1], metadata: { continue: "t" } }, {}, CUT],
  ["Page", {}, { data: [1], has_more: true, next_page: "tok" }, {}, { next: { Page: "tok" } }],
  ["Page", { Page: "tok" }, { data: [1], has_more: true }, {}, CUT],
  ["Offset", {}, { data: [1], next_page: { offset: "t", path: "/x?Offset=t" } }, {}, { next: { Offset: "t" } }],
  ["Offset", {}, { data: [1], next_page: { offset: "t" } }, {}, { next: { Offset: "t" } }],
  [
    "starting_after",
    {},
    { data: [1], pages: { next: { page: 2, starting_after: "t" } } },
    {},
    { next: { starting_after: "t" } },
  ],
  [
    "page[after]",
    {},
    { data: [{ id: 1 }], meta: { has_more: true, after_cursor: "t" } },
    {},
    { next: { "page[after]": "t" } },
  ],
  ["cursor", {}, { items: [1], resume: "t", total: 2 }, {}, CUT],
  ["cursor", { cursor: "t" }, { items: [2], total: 2 }, {}, {}],
  ["Offset", {}, { records: [1], offset: "itr/1" }, {}, { next: { Offset: "itr/1" } }],
  [
    "starting_after ending_before",
    { ending_before: "c" },
    { data: [{ id: "a" }, { id: "b" }], has_more: true },
    {},
    { next: { ending_before: "a" } },
  ],
  ["offset", {}, { values: [1], isLast: true }, {}, {}],
  ["offset", {}, { issues: [{}], warnings: [], total: 2 }, {}, { next: { offset: 1 } }],
  ["q", {}, { items: [1], has_more: true }, {}, CUT],
  ["q", {}, { id: 1, lines: [1], total: 250 }, {}, {}],
  ["q", {}, { id: 1, next: "tomorrow" }, {}, {}],
])("with %s, after %j and the answer %j %j", (names, input, body, headers, expected) => {
  const typeOf = (name: string) => (["page", "offset", "limit"].includes(name) ? "integer" : "string");
  const parameters = names.split(" ").map((name) => ({ name, in: "query", schema: { type: typeOf(name) } }));
  const [command] = specOf({ paths: { "/x": { get: { parameters } } } }).definitions.commands;
  const { url } = requestOf("https://example.com", command, input);
  expect(continuationOf(command, input, url, { headers: new Headers(headers), body })).toEqual(expected);
});

test.each([
  [{ next: "body.@at.resume" }, { "@at.resume": "t" }, { next: { from: "t" } }],
  [{ next: "headers.x-resume" }, [], { next: { from: "h" } }],
  [{ next: "body.-1.key" }, [{ key: "a" }, { key: "b" }], { next: { from: "b" } }],
  [{ next: "body.resume" }, { resume: null }, {}],
  [{ next: "body.resume", more: "body.go" }, { resume: "t", go: false }, {}],
  [{ next: "body.resume", more: "body.go" }, { go: true }, CUT],
  [{ parameter: "other", next: "body.resume" }, { items: [1], has_more: true }, CUT],
])("an admin's paging %j, after the answer %j", (paging, body, expected) => {
  const [accepted] = specOf({ paths: { "/x": { get: { parameters: [{ name: "from", in: "query" }] } } } }).definitions
    .commands;
  const command = adapt(accepted, { credential: null, paging: { parameter: "from", ...paging } });
  const headers = new Headers({ "x-resume": "h" });
  expect(continuationOf(command, {}, new URL("https://example.com/x"), { headers, body })).toEqual(expected);
});
