import type { PolicyRule } from "#api";
import { covers, Refusal } from "#core";
import { type BulkTable, sql, type Tx } from "#db";
import { chainLength, committedLength, type WriteTx } from "#ledger";
import type { Member, Target } from "./judge.ts";

const HOUR = sql`interval '1 hour'`;
const WRITES: BulkTable = { name: sql`tenant.outside_writes`, columns: sql`member_id, at, provider, names` };

/** For each rule and member, at most how many writes it had counted when the ledger had `seq` entries. */
const counted = new WeakMap<PolicyRule, Map<string, { count: number; seq: number }>>();

/** Each write appends an entry, so a member who was further from the limit than the ledger has grown is within it. */
function isSurelyWithin(tx: WriteTx, by: Member, rule: PolicyRule, limit: number): boolean {
  const last = counted.get(rule)?.get(by.memberId);
  return last !== undefined && last.seq <= chainLength(tx) && last.count + chainLength(tx) - last.seq < limit;
}

/** Refuses a write beyond a rule's hourly limit. The tenant's lock makes the count exact across replicas. */
export async function checkWriteBudget(tx: WriteTx, by: Member, provider: string, rules: PolicyRule[]): Promise<void> {
  const own = sql`tenant.outside_writes where member_id = ${by.memberId} and provider = ${provider} and at > now() - ${HOUR}`;
  let commands: { names: string[]; count: number }[] | undefined;
  for (const rule of rules) {
    const { name, maxWritesPerHour: limit } = rule;
    if (limit === undefined || isSurelyWithin(tx, by, rule, limit)) continue;
    commands ??= await tx.all(sql`select names, count(*) from ${own} group by names`);
    const covered = commands.filter(({ names }) => covers(rule.commands, names));
    const count = covered.reduce((sum, one) => sum + one.count, 0);
    counted.set(rule, (counted.get(rule) ?? new Map()).set(by.memberId, { count, seq: committedLength(tx) }));
    if (count < limit) continue;
    const oldest = await tx.maybeOne<{ retryAfter: number }>(sql`
      select ceil(extract(epoch from at + ${HOUR} - now()))::int as retry_after
      from ${own} and names[1] = any(${covered.map(({ names }) => names[0])}) and ${limit} > 0
      order by at desc offset ${Math.max(0, limit - 1)} limit 1`);
    const message = `Nothing ran: the rule "${name}" of ${provider} allows you ${limit} writes an hour.`;
    throw new Refusal("rate_limited", message, { rule: name, ...oldest });
  }
}

/** Call it in a write that also appends an entry. */
export function countWrite(tx: WriteTx, by: Member, provider: string, { names }: Target): void {
  tx.insertLater(WRITES, { member_id: by.memberId, at: tx.now, provider, names });
}

export async function sweepWrites(tx: Tx): Promise<void> {
  await tx.run(sql`delete from tenant.outside_writes where at < now() - ${HOUR}`);
}
