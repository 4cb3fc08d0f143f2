import { expect, it } from "vitest";
import { Rebuff } from "./rebuff.ts";

it.each([
  [503, "120", 120],
  [503, ["120", "5"], 120],
  [429, "Fri, 01 Jan 2027 00:01:00 GMT", 60],
  [429, "Friday, 01-Jan-27 00:01:00 GMT", 60],
  [429, "Fri Jan  1 00:01:00 2027", 60],
  [429, "Thu, 31 Dec 2026 00:00:00 GMT", undefined],
  [503, "9".repeat(400), 86_400],
  [503, "-5", undefined],
  [503, "soon", undefined],
  [429, undefined, 5],
  [504, "soon", 5],
  [500, undefined, undefined],
])("after %i with Retry-After %j, a channel pauses for %j seconds", (status, value, seconds) => {
  expect(new Rebuff({ status, headers: { "retry-after": value } }, Date.UTC(2027, 0)).pauseSeconds).toBe(seconds);
});
