import { expect, it } from "vitest";
import { periodFindings, periodVerdict, reviewVerdict } from "./date-findings.ts";
import { withVersion } from "./library.ts";

const dated = (asOf, reviewDays, rest = {}) =>
  withVersion({ slug: "a", title: "A", reviewDays }, { version: 1, asOf, unchangedSince: asOf, ...rest });
const codes = (verdict) => (typeof verdict === "string" ? verdict : verdict.map(({ code }) => code).join());

it.each([
  ["2026-06-30", "period_open"],
  ["2026-09-30", "period_open"],
  ["2026-10-01", ""],
])("on %s, the third quarter gets: %s", (today, expected) => {
  expect(codes(periodFindings("2026-Q3", today))).toBe(expected);
});

it.each([
  ["its first day", dated("2026-07-01", 92), "passed"],
  ["its last day", dated("2026-09-30", 92), "passed"],
  ["the day after", dated("2026-10-01", 366), "outside_period"],
  ["the last quarter's register", dated("2026-06-30", 92), "outside_period"],
  ["a policy that is due on its last day", dated("2025-09-30", 365), "passed"],
  ["a policy that was due a day earlier", dated("2025-09-29", 365), "outside_period"],
  ["a policy that was reviewed after it", dated("2026-11-01", 366, { unchangedSince: "2024-01-01" }), "passed"],
  ["an assumed date", dated("2026-08-01", 92, { asOfAssumed: true }), "not checked"],
])("judges evidence for the third quarter: %s", (_, document, expected) => {
  expect(codes(periodVerdict(document, "2026-Q3"))).toBe(expected);
});

it("never passes the review of an assumed date, which can still be overdue", () => {
  const document = dated("2026-08-01", 92, { asOfAssumed: true });
  expect(codes(reviewVerdict(document, "2026-08-01", "2026-Q3"))).toBe("date_assumed");
  expect(codes(reviewVerdict(document, "2027-08-01", "2026-Q3"))).toBe("date_assumed,review_overdue");
});
