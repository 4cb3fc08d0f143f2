import { DEFAULT_APPROVAL_SECONDS } from "#core";
import { sql, type Tx } from "#db";

/** Who must approve a command, and how soon. */
export interface Rule {
  quorum: number;
  expiresInSeconds: number;
  requesterMayApprove: boolean;
}

export const DEFAULT_RULE: Rule = { quorum: 1, expiresInSeconds: DEFAULT_APPROVAL_SECONDS, requesterMayApprove: false };

/** The members who may approve today. Service accounts never decide. */
export async function approversNow(tx: Tx): Promise<string[]> {
  const members = await tx.all<{ id: string }>(sql`
    select id from tenant.members where removed_at is null and kind = 'person' and 'reviewer' = any(roles) order by id`);
  return members.map(({ id }) => id);
}
