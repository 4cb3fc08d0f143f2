import { expect, it } from "vitest";
import { orderShownBy, readingsOf } from "./dates.ts";

it.each([
  "2026-03-25",
  "2026-03-25T23:00:00-05:00",
  "2026/3/25",
  "20260325",
  "25.03.2026",
  "3/25/26 9:00 AM",
  "25-Mar-26",
  "Wednesday, March 25th, 2026",
  "46106",
])("reads %s one way", (cell) => expect(readingsOf(cell, undefined)).toEqual(["2026-03-25"]));

it.each(["2026-02-30", "13/13/2026", "Q3 2026", "March 2026", "25 Foo 2026"])("reads no date in %s", (cell) =>
  expect(readingsOf(cell, undefined)).toEqual([]),
);

it("takes no order from a column that mixes both", () => {
  expect(orderShownBy(["25/03/2026", "03/25/2026", "01/02/2026"])).toBeUndefined();
});
