import { REPORTS, type ShareUse, TenantLimits, USE_REPORT_MS } from "#core";
import type { LimitsInForce } from "#db";
import type { SharedCounts } from "./shared.ts";

const HOUR_MS = 3_600_000;
const PARTS = ["peak", "waited", "refused"] as const;
const VALUES_A_REPORT = 3_000;

/** ARGV holds pairs of a field and a number. A peak replaces a lower one, and the others add up. */
const ADD = `
  for at = 1, #ARGV, 2 do
    local field, number = ARGV[at], ARGV[at + 1]
    if string.sub(field, -4) ~= 'peak' then redis.call('hincrby', KEYS[1], field, number)
    elseif tonumber(number) > tonumber(redis.call('hget', KEYS[1], field) or 0) then redis.call('hset', KEYS[1], field, number) end
  end
  return redis.call('pexpire', KEYS[1], ${2 * HOUR_MS})`;

const READ = "return redis.call('hmget', KEYS[1], unpack(ARGV))";

const keyOf = (hoursAgo: number): string => `use:${Math.floor(Date.now() / HOUR_MS) - hoursAgo}`;

/** Adds what tenants have used on this replica to the hour's tally in Redis. Gives the function that stops it. */
export function reportUse(shared: SharedCounts, limits: LimitsInForce): () => void {
  async function report(): Promise<void> {
    const values: (string | number)[] = [];
    for (const [name, tally] of limits.tallies) {
      for (const [holder, use] of tally.report()) {
        // A holder is a tenant's id, perhaps with a word after it.
        const field = `${holder.split(" ")[0]} ${name}`;
        for (const part of PARTS) if (use[part] > 0) values.push(`${field} ${part}`, Math.ceil(use[part]));
      }
    }
    while (values.length > 0) await shared.run(ADD, [keyOf(0)], values.splice(0, VALUES_A_REPORT));
  }
  const countRefusal = (tenantId: unknown): void => {
    limits.tally("storageMib").of(String(tenantId)).refused += 1;
  };
  REPORTS.storageRefused.subscribe(countRefusal);
  const timer = setInterval(report, USE_REPORT_MS).unref();
  return () => {
    REPORTS.storageRefused.unsubscribe(countRefusal);
    clearInterval(timer);
  };
}

/** A tenant's use of each limit in this hour of the clock and the one before, or nothing if Redis does not answer. */
export async function readUse(shared: SharedCounts, tenantId: string): Promise<Record<string, ShareUse> | undefined> {
  const use: Record<string, ShareUse> = {};
  for (const name of TenantLimits.keyof().options) {
    const fields = PARTS.map((part) => `${tenantId} ${name} ${part}`);
    const hours = await Promise.all([0, 1].map((ago) => shared.run<(string | null)[]>(READ, [keyOf(ago)], fields)));
    if (hours.includes(undefined)) return undefined;
    const [now, before] = hours.map((hour) => hour?.map(Number));
    const both = (index: number): [number, number] => [now?.[index] ?? 0, before?.[index] ?? 0];
    const sum = (index: number): number => both(index)[0] + both(index)[1];
    use[name] = { peak: Math.max(...both(0)), waited: sum(1), refused: sum(2) };
  }
  return use;
}
