import type { Facts, RegisterFacts } from "./facts.ts";

function numbersIn({ tally, counts, sinceFiling, trends }: RegisterFacts): (number | null | undefined)[] {
  return [
    ...Object.values(counts).map((count) => ("value" in count ? count.value : null)),
    ...[...(tally.byStatus ?? []), ...(tally.bySeverity ?? [])].map(([, rows]) => rows),
    tally.controls?.partly || null,
    tally.controls?.excluded || null,
    ...("why" in sinceFiling
      ? []
      : [sinceFiling.added, sinceFiling.changed, sinceFiling.removed].map((ids) => ids?.length)),
    ...trends.flatMap(({ points }) => points.map(({ value }) => value)),
  ];
}

/** The numbers, periods and dates that the facts state. A narrative may repeat them without a quotation. */
export function figuresIn({ period, baselinePeriod, dueBefore, registers }: Facts): string[] {
  const numbers = registers.flatMap(numbersIn).flatMap((number) => (typeof number === "number" ? String(number) : []));
  const periods = registers.flatMap(({ trends }) => trends.flatMap(({ points }) => points.map(({ label }) => label)));
  return [...new Set([period, baselinePeriod ?? period, ...periods, dueBefore, ...numbers])];
}
