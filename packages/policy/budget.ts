import type { PolicyRule } from "#api";
import { Refusal } from "#core";
import { sql, type Tx } from "#db";
import type { WriteTx } from "#ledger";
import { covers, type Member, type Target } from "./evaluator.ts";

const HOUR = sql`interval '1 hour'`;

/** Refuses a write beyond a rule's hourly limit. The tenant's lock makes the count exact across replicas. */
export async function checkWriteBudget(tx: Tx, by: Member, provider: string, rules: PolicyRule[]): Promise<void> {
  const counting = rules.filter(({ maxWritesPerHour }) => maxWritesPerHour !== undefined);
  if (counting.length === 0) return;
  const writes = await tx.all<{ names: string[]; retryAfter: number }>(sql`
    select names, ceil(extract(epoch from at + ${HOUR} - now()))::int as retry_after from tenant.outside_writes
    where member_id = ${by.memberId} and provider = ${provider} and at > now() - ${HOUR} order by at desc`);
  for (const { name, commands, maxWritesPerHour = 0 } of counting) {
    const counted = writes.filter(({ names }) => covers(commands, names));
    if (counted.length < maxWritesPerHour) continue;
    throw new Refusal(
      "rate_limited",
      `Nothing ran: the rule "${name}" of ${provider} allows you ${maxWritesPerHour} writes an hour.`,
      { rule: name, retryAfter: counted[maxWritesPerHour - 1]?.retryAfter },
    );
  }
}

export async function countWrite(tx: WriteTx, by: Member, provider: string, { names }: Target): Promise<void> {
  await tx.run(sql`
    insert into tenant.outside_writes (member_id, at, provider, names)
    values (${by.memberId}, ${tx.now}, ${provider}, ${names})`);
}

export async function sweepWrites(tx: Tx): Promise<void> {
  await tx.run(sql`delete from tenant.outside_writes where at < now() - ${HOUR}`);
}
