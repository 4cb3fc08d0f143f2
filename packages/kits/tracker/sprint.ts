import { SPRINT_DAYS } from "#core";
import { type Sql, sql, type Tx } from "#db";
import type { IssueState } from "./issues.ts";

export interface Selection {
  issues: IssueState[];
  /** How many there are in all, including those past the limit. */
  total: number;
}

/** What a review covers: the open issues, newest first, and the recently closed ones, last closed first. */
export async function readSprint(tx: Tx, limit: number): Promise<Record<"open" | "closed", Selection>> {
  const select = async (where: Sql): Promise<Selection> => {
    const issues = await tx.all<IssueState & { total: number }>(sql`
      select number, opened_at, closed_at, count(*) over () as total from tenant.issues
      where ${where} order by closed_at desc, number desc limit ${limit}`);
    return { issues, total: issues[0]?.total ?? 0 };
  };
  return {
    open: await select(sql`closed_at is null`),
    closed: await select(sql`closed_at > now() - make_interval(days => ${SPRINT_DAYS})`),
  };
}
