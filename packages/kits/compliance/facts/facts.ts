import type { Trend } from "#api";
import type { TableReport, Tally } from "#documents";
import type { ListedDocument } from "../library.ts";
import type { Inspection } from "../recheck.ts";
import { type Compared, compareRows, counterpart } from "./compare.ts";
import { type Count, type Counts, countsOf, cutOff } from "./count.ts";
import type { FiledPack, Past } from "./past.ts";

export interface RegisterFacts {
  slug: string;
  /** The document's, with the table's name if the document has several registers. */
  title: string;
  table?: string;
  version: number;
  tally: Tally;
  counts: Counts;
  sinceFiling: Compared;
  trends: Trend[];
}

export interface Facts {
  period: string;
  /** An open item that was due before this day is overdue. */
  dueBefore: string;
  baselinePeriod: string | undefined;
  registers: RegisterFacts[];
  /** What was not counted, where a reader would expect a count. */
  gaps: { title: string; why: string }[];
  /** How many documents have no register. */
  others: number;
}

const CHARTED: [keyof Counts, string][] = [
  ["rows", "Rows"],
  ["open", "Open"],
  ["overdue", "Overdue"],
  ["notImplemented", "Not implemented"],
];

const valueIn = (count: Count | undefined): number | null => (count && "value" in count ? count.value : null);

function sinceFiling(slug: string, tally: Tally, siblings: Tally[], baseline: FiledPack | undefined): Compared {
  if (!baseline) return { why: "no earlier filing" };
  if (!baseline.sources.some((source) => source.slug === slug)) return { why: "the document was not in that pack" };
  const filed = baseline.reports.get(slug)?.registers;
  if (!filed) return { why: "the filed version could not be read" };
  const before = counterpart(tally, siblings, filed);
  return before ? compareRows(before, tally) : { why: "the filed version has no such table" };
}

function trendsOf(slug: string, tally: Tally, siblings: Tally[], now: [string, Counts], earlier: FiledPack[]): Trend[] {
  const past = earlier.map(({ period, day, reports }): [string, Counts | undefined] => {
    const before = counterpart(tally, siblings, reports.get(slug)?.registers ?? []);
    return [period, before && countsOf(before, period, day)];
  });
  return CHARTED.map(([name, title]) => ({
    title,
    points: [...past, now].map(([label, counts]) => ({ label, value: valueIn(counts?.[name]) })),
  })).filter(({ points }) => points.filter(({ value }) => value !== null).length > 1);
}

function gapIn({ registers, untallied, gaps }: TableReport, filed: TableReport | undefined): string | undefined {
  if (untallied) return `${untallied} smaller tables were not counted`;
  if (registers?.length) return undefined;
  if (!registers || gaps.length > 0) return gaps[0]?.reason ?? "its tables were not counted when it was read";
  return filed?.registers?.length
    ? "the filed version had a register, and no rows of one were found in this version"
    : undefined;
}

/** Works out the facts from stored counts. It reads no file. */
export function factsOf(
  documents: ListedDocument[],
  inspected: Map<string, Inspection>,
  { baseline, earlier }: Past,
  period: string,
  today: string,
): Facts {
  const dueBefore = cutOff(period, today);
  const facts: Facts = { period, dueBefore, baselinePeriod: baseline?.period, registers: [], gaps: [], others: 0 };
  for (const { slug, title, current } of documents) {
    const report = inspected.get(slug)?.report;
    const why = report ? gapIn(report, baseline?.reports.get(slug)) : "the document is missing";
    if (why) facts.gaps.push({ title, why });
    if (!current || !report) continue;
    const { registers = [] } = report;
    if (!why && registers.length === 0) facts.others += 1;
    for (const [index, tally] of registers.entries()) {
      const isNamed = tally.name && registers.filter(({ name }) => name === tally.name).length === 1;
      const table = isNamed ? tally.name : `${tally.name} register ${index + 1}`.trim();
      const counts = countsOf(tally, period, today);
      facts.registers.push({
        slug,
        title: registers.length > 1 ? `${title}, ${table}` : title,
        ...(registers.length > 1 && { table }),
        version: current.version,
        tally,
        counts,
        sinceFiling: sinceFiling(slug, tally, registers, baseline),
        trends: trendsOf(slug, tally, registers, [period, counts], earlier),
      });
    }
  }
  return facts;
}
