import { Refusal, sha256, THROTTLE_WINDOW_SECONDS } from "#core";
import { type Queries, sql } from "#db";

/**
 * Counts an attempt against a key, in Postgres so that all replicas share the count, and refuses past the limit.
 * Counting comes before the attempt, so attempts made at once cannot slip through together.
 */
export async function countAttempt(directory: Queries, key: string, limit: number, what: string): Promise<void> {
  const { count, retryAfter } = await directory.one<{ count: number; retryAfter: number }>(sql`
    insert into directory.throttles as known
    values (${sha256(key)}, 1, now() + make_interval(secs => ${THROTTLE_WINDOW_SECONDS}))
    on conflict (key_hash) do update set
      count = case when known.resets_at < now() then 1 else known.count + 1 end,
      resets_at = case when known.resets_at < now() then excluded.resets_at else known.resets_at end
    returning count, ceil(extract(epoch from resets_at - now()))::int as retry_after`);
  if (count > limit) {
    const minutes = Math.ceil(retryAfter / 60);
    throw new Refusal("rate_limited", `Too many ${what}. Try again in ${minutes} min.`, { retryAfter });
  }
}

export async function forgiveAttempt(directory: Queries, key: string): Promise<void> {
  await directory.run(
    sql`update directory.throttles set count = count - 1 where key_hash = ${sha256(key)} and count > 0`,
  );
}
