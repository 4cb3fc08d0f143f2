import { expect, it } from "vitest";
import { MAX_LINK_MESSAGE_BYTES, MAX_LINK_MESSAGE_FRAMES } from "#core";
import { messagesOf } from "./frame-socket.ts";

const bytes = Buffer.from(Array.from({ length: 1_000_001 }, (_, at) => at % 251));

it.each([
  ["control characters", { text: "\u0001".repeat(500_000) }],
  ["surrogate pairs at odd places", { text: `a${"😀".repeat(400_000)}` }],
  ["three bytes a character", { text: "語".repeat(900_000) }],
  ["base64", { base64: bytes.toString("base64") }],
])("sends a long answer of %s whole, in messages that a gateway takes", (_, content) => {
  const bytesOf = ({ text, base64 }) => (text ? Buffer.from(text) : Buffer.from(base64, "base64"));
  const messages = [...messagesOf([{ type: "data", id: 1, ...content }])];
  expect(Math.max(...messages.map((one) => Buffer.byteLength(one)))).toBeLessThanOrEqual(MAX_LINK_MESSAGE_BYTES);
  const got = Buffer.concat(messages.flatMap((one) => JSON.parse(one)).map(bytesOf));
  expect(got.equals(bytesOf(content as never))).toBe(true);
});

it("keeps the order of many small frames", () => {
  const frames = Array.from({ length: MAX_LINK_MESSAGE_FRAMES + 1 }, (_, id) => ({ type: "end", id }));
  const messages = [...messagesOf(frames)].map((one) => JSON.parse(one));
  expect(messages.map(({ length }) => length)).toEqual([MAX_LINK_MESSAGE_FRAMES, 1]);
  expect(messages.flat()).toEqual(frames);
});
