import { randomUUID } from "node:crypto";
import { ACCESS_TOKEN_SECONDS, type Principal, REPLICA_SILENCE_SECONDS, Refusal } from "#core";
import type { LimitsInForce } from "#db";
import type { SharedCounts } from "./shared.ts";

const REPLICAS = "replicas";

/** Records a heartbeat of replica ARGV[1], and drops silent replicas. Gives 1 if this one was not known. */
const BEAT = `
  local now = redis.call('time')[1]
  redis.call('zremrangebyscore', KEYS[1], '-inf', now - ${REPLICA_SILENCE_SECONDS})
  return redis.call('zadd', KEYS[1], now, ARGV[1])`;

/** Sets this replica's count under each further key. Gives each key's sum over the living replicas. */
const REPORT = `
  local sums = {}
  for index = 2, #KEYS do
    if ARGV[index] == '0' then redis.call('hdel', KEYS[index], ARGV[1])
    else redis.call('hset', KEYS[index], ARGV[1], ARGV[index]) end
    redis.call('expire', KEYS[index], ${2 * ACCESS_TOKEN_SECONDS})
    local counts, sum = redis.call('hgetall', KEYS[index]), 0
    for at = 1, #counts, 2 do
      if counts[at] == ARGV[1] or redis.call('zscore', KEYS[1], counts[at]) then sum = sum + counts[at + 1] end
    end
    sums[index - 1] = sum
  end
  return sums`;

const KEYS_A_REPORT = 500;

/**
 * Counts open streams across replicas. Each replica reports totals, not differences, so the next report repairs a lost
 * one. The streams of a killed replica stop counting when its heartbeats stop.
 */
export class StreamCounts {
  readonly #replica = randomUUID();
  readonly #held = new Map<string, number>();
  /** The keys whose count Redis may have wrong. */
  readonly #unreported = new Set<string>();
  readonly #timer = setInterval(() => void this.#beat(), 1_000).unref();
  #known = false;

  constructor(
    private readonly shared: SharedCounts,
    private readonly perMember: number,
    private readonly limits: LimitsInForce,
  ) {}

  /** Counts one more stream, or refuses past a limit. Gives the function to call when the stream ends. */
  async take({ tenantId, memberId }: Principal): Promise<() => void> {
    const keys = [`streams:${tenantId}:${memberId}`, `streams:${tenantId}`];
    if (!this.#known) await this.#beat();
    const leave = (): void => {
      this.#change(keys, -1);
      // Many streams often end together, so their reports are batched.
      if (this.#known && this.#unreported.size === 0) setImmediate(() => void this.#catchUp());
      if (this.#known) for (const key of keys) this.#unreported.add(key);
    };
    this.#change(keys, 1);
    const [own = 0, all = 0] = await this.#report(keys);
    const [member, tenant] = [this.perMember, this.limits.of(tenantId, "streams")];
    const tally = this.limits.tally("streams");
    tally.reached(tenantId, Math.min(all, tenant));
    if (own <= member && all <= tenant) return leave;
    tally.of(tenantId).refused += 1;
    leave();
    const who = own > member ? `You have ${member}` : `Your organisation has ${tenant}`;
    throw new Refusal("rate_limited", `${who} streams open, which is the limit. Close one.`, { retryAfter: 5 });
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #change(keys: string[], by: number): void {
    for (const key of keys) {
      const count = (this.#held.get(key) ?? 0) + by;
      if (count > 0) this.#held.set(key, count);
      else this.#held.delete(key);
    }
  }

  async #report(keys: string[]): Promise<number[]> {
    const counts = keys.map((key) => this.#held.get(key) ?? 0);
    const sums = await this.shared.run<number[]>(REPORT, [REPLICAS, ...keys], [this.#replica, ...counts]);
    if (!sums && this.#known) for (const key of keys) this.#unreported.add(key);
    return sums ?? counts;
  }

  async #beat(): Promise<void> {
    const isNew = await this.shared.run<number>(BEAT, [REPLICAS], [this.#replica]);
    if (isNew === undefined) return;
    this.#known = true;
    if (isNew) for (const key of this.#held.keys()) this.#unreported.add(key);
    await this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    const keys = [...this.#unreported];
    this.#unreported.clear();
    while (keys.length > 0) await this.#report(keys.splice(0, KEYS_A_REPORT));
  }
}
