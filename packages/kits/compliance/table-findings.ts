import { MAX_FINDINGS_PER_CHECK } from "#core";
import type { Listed, TableCheck, TableReport } from "#documents";
import type { Finding, Verdict } from "./verdict.ts";

type Found = Omit<Finding, "document">;

const SUBJECT: Record<TableCheck, string> = { owner: "owners", id: "ids", due: "due dates" };

function overdue({ open, openByDay }: TableReport, today: string): Listed<TableReport["open"][number]> {
  const count = Object.entries(openByDay).reduce((sum, [day, items]) => (day < today ? sum + items : sum), 0);
  return { first: open.filter(({ due }) => due < today), count };
}

/** For each check that ran, the tables and rows that it could not judge. These are no fault, so they are not findings. */
export function passedOverIn(title: string, report: TableReport | undefined): string[] {
  return (report?.ran ?? []).flatMap((check) => {
    const { first = [], count = 0 } = report?.passedOver?.[check] ?? {};
    const places = [
      ...first.map(({ where }) => where),
      ...(count > first.length ? [`${count - first.length} more`] : []),
    ];
    return count > 0 ? `${title}, for ${SUBJECT[check]}: ${places.join("; ")}.` : [];
  });
}

function controlsVerdict(title: string, report: TableReport | undefined): Verdict {
  const tables = (report?.registers ?? []).flatMap(({ controls, isPartial }) =>
    controls ? { ...controls, isPartial } : [],
  );
  if (tables.length === 0) return "not checked";
  const total = (of: (table: (typeof tables)[number]) => number): number =>
    tables.reduce((sum, table) => sum + of(table), 0);
  const [missing, excluded] = [total((table) => table.missing.count), total((table) => table.excluded)];
  if (missing > 0) {
    const places = tables
      .flatMap((table) => table.missing.first.map(({ where }) => where))
      .slice(0, MAX_FINDINGS_PER_CHECK);
    const more = missing > places.length ? `; and ${missing - places.length} more` : "";
    const aside = excluded > 0 ? ` (${excluded} of them marked as not applicable)` : "";
    const message = `${title}: ${missing} ${missing === 1 ? "control is" : "controls are"} not implemented${aside}: ${places.join("; ")}${more}.`;
    return [{ code: "control_not_implemented", severity: "warning", message }];
  }
  return tables.some(({ unstated, isPartial }) => unstated > 0 || isPartial) ? "partly checked" : "passed";
}

/** How a document fared in each check on tables, by the check's name in the pack. */
export function tableVerdicts(title: string, report: TableReport | undefined, today: string): Record<string, Verdict> {
  const warning = (code: string, text: string): Found => ({ code, severity: "warning", message: `${title}: ${text}` });
  const listed = <T>(code: string, { first, count }: Listed<T>, rest: string, say: (item: T) => string): Found[] => [
    ...first.map((item) => warning(code, say(item))),
    ...(count > first.length ? [warning(code, `${count - first.length} more ${rest}.`)] : []),
  ];
  const verdict = (check: TableCheck, find: (report: TableReport) => Found[]): Verdict => {
    if (!report) return "not checked";
    const gaps = report.gaps
      .filter((gap) => gap.check === check)
      .map(({ reason }) => warning("not_checked", `${SUBJECT[check]} were not checked where ${reason}.`));
    const found = [...find(report), ...gaps];
    if (found.length > 0) return found;
    if (!report.ran.includes(check)) return "not checked";
    return report.passedOver?.[check].count === 0 ? "passed" : "partly checked";
  };
  return {
    "Rows have owners": verdict("owner", ({ unowned }) =>
      listed("owner_missing", unowned, "rows have no owner", ({ where }) => `${where} has no owner.`),
    ),
    "Ids are unique": verdict("id", ({ repeated }) =>
      listed(
        "id_repeated",
        repeated,
        "rows repeat an id",
        ({ where, id, earlier }) => `${where} repeats the id ${id} from ${earlier}.`,
      ),
    ),
    "Nothing overdue": verdict("due", (dates) => [
      ...listed(
        "item_overdue",
        overdue(dates, today),
        "items are overdue",
        ({ where, due }) => `${where} is overdue: it is open, and was due on ${due}.`,
      ),
      ...listed(
        "date_ambiguous",
        dates.ambiguous,
        "dates are ambiguous, and were not checked",
        ({ where, value, readings }) =>
          `${where} was not checked: the date ${value} is ambiguous, ${readings.join(" or ")}. ` +
          "Write it as YYYY-MM-DD, or have an admin set the document's dateOrder.",
      ),
      ...listed(
        "date_unreadable",
        dates.unreadable,
        "dates could not be read, and were not checked",
        ({ where, value }) => `${where} was not checked: "${value}" cannot be read as a date. Write it as YYYY-MM-DD.`,
      ),
    ]),
    "No control missing": controlsVerdict(title, report),
  };
}
