import type { HostUse, PromptUse, Rewording } from "#api";
import { PROMPT_USE_DAYS } from "#core";
import { NOTHING, sql, type Tx } from "#db";
import { type Counts, dayOf, MEASURES, NO_COUNTS, readsAlike, type Tally, type Wording } from "./batch.ts";

const DAY_MS = 86_400_000;

function sum(tallies: Tally[]): Counts {
  const total = { ...NO_COUNTS };
  for (const tally of tallies) for (const measure of MEASURES) total[measure] += tally[measure];
  return total;
}

function groupBy(tallies: Tally[], key: "host" | "day" | "prompt"): [string, Tally[]][] {
  const groups = new Map<string, Tally[]>();
  for (const tally of tallies) {
    const group = groups.get(tally[key]);
    if (group) group.push(tally);
    else groups.set(tally[key], [tally]);
  }
  return [...groups].sort(([one], [other]) => one.localeCompare(other, "en"));
}

function standingOf({ requests, lists, gets }: Counts): HostUse["standing"] {
  if (gets > 0) return "picked";
  if (lists > 0) return "lists_unpicked";
  return requests > 0 ? "never_lists" : "absent";
}

function hostUse(host: string, tallies: Tally[], from: string): HostUse {
  const within = tallies.filter(({ day }) => day >= from);
  const period = sum(within);
  return {
    host: host || null,
    standing: standingOf(period),
    period,
    before: sum(tallies.filter(({ day }) => day < from)),
    days: groupBy(within, "day").map(([day, its]) => ({ day, ...sum(its) })),
    prompts: groupBy(within, "prompt")
      .filter(([name]) => name !== "")
      .map(([name, its]) => {
        const { gets, templates } = sum(its);
        return { name, gets, templates };
      }),
  };
}

/** At most one rewording for each prompt and day, because during a rolling deploy the old and new words alternate. */
function rewordings(wordings: Wording[]): Rewording[] {
  const latest = new Map<string, Wording>();
  const spans = new Map<string, { before: Wording; after: Wording }>();
  for (const after of wordings) {
    const key = `${dayOf(after.since)} ${after.prompt}`;
    const before = spans.get(key)?.before ?? latest.get(after.prompt);
    if (before) spans.set(key, { before, after });
    latest.set(after.prompt, after);
  }
  return [...spans.values()]
    .filter(({ before, after }) => !readsAlike(before, after))
    .map(({ before, after }) => ({
      day: dayOf(after.since),
      prompt: after.prompt,
      before: { title: before.title, description: before.description },
      after: { title: after.title, description: after.description },
    }));
}

/** The last `days` days, today among them, for all prompts or for one. */
export async function readPromptUse(tx: Tx, { days, prompt }: { days: number; prompt?: string }): Promise<PromptUse> {
  const now = Date.now();
  const firstOf = (length: number): string => dayOf(new Date(now - (length - 1) * DAY_MS));
  const from = firstOf(days);
  const tallies = await tx.all<Tally>(sql`
    select day, host, prompt, requests, lists, gets, templates from tenant.prompt_use
    where day >= ${firstOf(2 * days)} ${prompt ? sql`and prompt in ('', ${prompt})` : NOTHING}`);
  const wordings = await tx.all<Wording>(sql`
    select prompt, title, description, since from tenant.prompt_wordings order by since, id`);
  return {
    from,
    to: firstOf(1),
    retentionDays: PROMPT_USE_DAYS,
    prompts: [...new Set(wordings.map((wording) => wording.prompt))].sort(),
    hosts: groupBy(tallies, "host").map(([host, its]) => hostUse(host, its, from)),
    changes: rewordings(wordings).filter((change) => change.day >= from && (!prompt || change.prompt === prompt)),
  };
}
