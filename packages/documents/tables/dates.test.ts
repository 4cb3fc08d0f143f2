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

it.each([
  "2026-02-30",
  "13/13/2026",
  "Q5 2026",
  "H3 2026",
  "FY26 Q1",
  "March 26",
  "Foo 2026",
  "13/2026",
  "25 Foo 2026",
])("reads no date in %s", (cell) => expect(readingsOf(cell, undefined)).toEqual([]));

it.each([
  [
    "2026-03-31",
    ["Q1 2026", "2026-Q1", "Q1/26", "1Q26", "March 2026", "Mar-26", "2026-03", "03/2026", "End of March 2026"],
  ],
  ["2028-02-29", ["Feb 2028"]],
  ["2026-12-31", ["H2 2026", "2026", "by Q4 2026"]],
])("reads a period as its last day, %s", (day, cells) =>
  expect(cells.map((cell) => [cell, ...readingsOf(cell, undefined)])).toEqual(cells.map((cell) => [cell, day])),
);

it("takes no order from a column that mixes both", () => {
  expect(orderShownBy(["25/03/2026", "03/25/2026", "01/02/2026"])).toBeUndefined();
});
