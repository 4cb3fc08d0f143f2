import { z } from "zod";
import { digestOf, type Page, type PageRequest, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";

export interface IssueState {
  number: number;
  openedAt: Date;
  closedAt: Date | null;
}

export interface Issue extends IssueState {
  title: string;
  body: string;
  openedBy: string;
  closedBy: string | null;
}

export const issueUri = (number: number | string): string => `tracker://issues/${number}`;

/** No leading zeros: an issue must have one URI, or a subscriber to `007` would never hear of changes to `7`. */
const NUMBER = /^[1-9]\d{0,14}$/;

export async function findIssue(tx: Tx, key: string): Promise<Issue | undefined> {
  if (!NUMBER.test(key)) return undefined;
  return tx.maybeOne<Issue>(sql`
    select number, title, body, opened_at, closed_at, opener.name as opened_by, closer.name as closed_by
    from tenant.issues i join tenant.members opener on opener.id = i.opened_by
      left join tenant.members closer on closer.id = i.closed_by
    where number = ${key}`);
}

/** Newest first. */
export async function listIssues(tx: Tx, { cursor, limit }: PageRequest): Promise<Page<IssueState>> {
  const list = `${tx.tenantId}/issues`;
  const before = readCursor(list, cursor, z.int());
  const issues = await tx.all<IssueState>(sql`
    select number, opened_at, closed_at from tenant.issues ${before === undefined ? NOTHING : sql`where number < ${before}`}
    order by number desc limit ${limit + 1}`);
  return pageOf(list, issues, limit, ({ number }) => number);
}

/** A `WriteTx` holds the tenant's lock, so no other replica can take the same number. */
export async function openIssue(tx: WriteTx, by: Principal, title: string, body: string): Promise<number> {
  const { number } = await tx.one<{ number: number }>(sql`
    insert into tenant.issues (number, title, body, opened_by, opened_at)
    values ((select coalesce(max(number), 0) + 1 from tenant.issues), ${title}, ${body}, ${by.memberId}, ${tx.now})
    returning number`);
  await append(tx, by, {
    type: "issue.opened",
    subject: issueUri(number),
    data: { digest: digestOf({ title, body }) },
  });
  return number;
}

/** Gives false, and changes nothing, for an issue that was closed already. */
export async function closeIssue(tx: WriteTx, by: Principal, number: number): Promise<boolean> {
  const closed = await tx.run(sql`
    update tenant.issues set closed_by = ${by.memberId}, closed_at = ${tx.now}
    where number = ${number} and closed_at is null`);
  if (closed > 0) await append(tx, by, { type: "issue.closed", subject: issueUri(number) });
  else if (!(await findIssue(tx, String(number)))) {
    throw new Refusal("not_found", `Nothing was closed: there is no issue ${number}. Check the number with the user.`);
  }
  return closed > 0;
}
