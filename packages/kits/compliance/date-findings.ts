import { VERSION_PINNED } from "#api";
import type { ListedDocument } from "./library.ts";
import { daysOf, LONGEST_QUARTER_DAYS } from "./period.ts";
import type { Finding, Verdict } from "./verdict.ts";

const warning = (code: string, message: string): Finding => ({ code, severity: "warning", message });

/** The findings on the period itself. Its last day is still part of it. */
export function periodFindings(period: string, today: string): Finding[] {
  const { first, last } = daysOf(period);
  if (today > last) return [];
  const state = today < first ? `has not begun: it runs from ${first} to ${last}` : `has not ended: it runs to ${last}`;
  return [warning("period_open", `${period} ${state}, so no evidence can cover all of it.`)];
}

export function reviewVerdict(document: ListedDocument, today: string, period: string): Verdict {
  const { title, slug, current, reviewDue, newestVersion } = document;
  if (!current || !reviewDue) return "not checked";
  // A pinned version has been replaced since, so it needed to be in date only for the period.
  const { last } = daysOf(period);
  const day = newestVersion && last < today ? last : today;
  const found: Finding[] = [];
  if (current.asOfAssumed) {
    const command = `countersign documents date ${slug} DATE${newestVersion ? ` --version ${current.version}` : ""}`;
    const message = `${title} has no given date: ${current.asOf} is the day of its upload. Give its date (${command}).`;
    found.push(warning("date_assumed", message));
  }
  if (reviewDue < day) {
    const message = `${title} is past its review date: it is as of ${current.asOf}, and was due on ${reviewDue}.`;
    found.push(warning("review_overdue", message));
  }
  return found.length > 0 ? found : "passed";
}

function outsidePeriod({ title, slug, current, reviewDue, reviewDays }: ListedDocument, period: string): Verdict {
  if (!current || !reviewDue || current.asOfAssumed) return "not checked";
  const { first, last } = daysOf(period);
  if (current.unchangedSince > last) {
    const advice = current.version > 1 ? ` If an earlier version was in force, pin it with versions.${slug}.` : "";
    const message = `${title} dates from ${current.unchangedSince}, after ${period} ended on ${last}.${advice}`;
    return [warning("outside_period", message)];
  }
  // A policy stands until its review. What is renewed each quarter speaks for its own quarter only.
  const stands = reviewDays > LONGEST_QUARTER_DAYS && reviewDue >= last;
  if (current.asOf >= first || stands) return "passed";
  const message = `${title} is as of ${current.asOf}, before ${period} began on ${first}, and does not cover it.`;
  return [warning("outside_period", message)];
}

/** Whether the version is the newest, and speaks for the period. */
export function periodVerdict(document: ListedDocument, period: string): Verdict {
  const { title, current, newestVersion } = document;
  const outside = outsidePeriod(document, period);
  if (!current || !newestVersion) return outside;
  const message = `${title}: the author pinned version ${current.version}, although the newest is version ${newestVersion}.`;
  return [warning(VERSION_PINNED, message), ...(typeof outside === "string" ? [] : outside)];
}
