import type { MailStatus } from "#api";
import { sql, type Tx } from "#db";

/** Records how a mail went, for every replica to show. It is only for an admin to read, so it makes no ledger entry. */
export async function noteMail(tx: Tx, recipient: string, error: string | undefined): Promise<void> {
  await tx.run(sql`
    insert into tenant.mail_attempts (taken, recipient, error, at) values (${error === undefined}, ${recipient}, ${error}, clock_timestamp())
    on conflict (tenant_id, taken) do update set recipient = excluded.recipient, error = excluded.error, at = excluded.at`);
}

export async function mailStatusOf(tx: Tx, isSetUp: boolean): Promise<MailStatus> {
  const attempts = await tx.all<{ taken: boolean; recipient: string; error: string; at: Date }>(
    sql`select taken, recipient, error, at from tenant.mail_attempts order by at desc`,
  );
  const [last] = attempts;
  const failed = attempts.find(({ taken }) => !taken);
  return {
    state: !isSetUp ? "off" : !last ? "untried" : last.taken ? "working" : "failing",
    lastSentAt: attempts.find(({ taken }) => taken)?.at ?? null,
    lastFailure: failed ? { at: failed.at, recipient: failed.recipient, error: failed.error } : null,
  };
}
