import { LRUCache } from "lru-cache";
import { MAX_SCIM_REQUESTS_PER_MINUTE, type Principal, RATE_CACHE_ENTRIES, Refusal } from "#core";
import type { LimitsInForce } from "#db";
import type { SharedCounts } from "./shared.ts";

const WINDOW_MS = 60_000;

/** Takes up to ARGV[1] requests from a minute's limit of ARGV[2]. Gives how many it took, when the minute ends, and its total. */
const TAKE = `
  local total = redis.call('incrby', KEYS[1], ARGV[1])
  if redis.call('pttl', KEYS[1]) < 0 then redis.call('pexpire', KEYS[1], ${WINDOW_MS}) end
  return {math.max(0, ARGV[1] - math.max(0, total - ARGV[2])), redis.call('pttl', KEYS[1]), math.min(total, ARGV[2])}`;

/** This replica's share of one minute's limit. */
interface Window {
  endsAt: number;
  used: number;
  taken: number;
  /** What all replicas had taken when this one last did. */
  total: number;
  /** The limit of which nothing is left to take, or 0. The operator may raise it within the minute. */
  spentLimit: number;
  taking?: Promise<void> | undefined;
}

/**
 * Counts requests per minute across replicas. A replica reserves a few at a time from the shared count, so most
 * requests need no call to Redis. The limit is never exceeded, and at most 1% of it lies unused on each replica.
 */
export class Rates {
  readonly #windows = new LRUCache<string, Window>({ max: RATE_CACHE_ENTRIES });

  constructor(
    private readonly shared: SharedCounts,
    private readonly perMember: number,
    private readonly limits: LimitsInForce,
  ) {}

  /** A request that the member's limit refuses does not count against the tenant's. */
  async count({ tenantId, memberId }: Principal): Promise<void> {
    const [key, tally] = [`rate:${tenantId}`, this.limits.tally("requestsPerMinute")];
    try {
      await this.#use(`${key}:${memberId}`, this.perMember, "More than");
      await this.#use(key, this.limits.of(tenantId, "requestsPerMinute"), "Your organisation has made more than");
    } catch (refusal) {
      tally.of(tenantId).refused += 1;
      throw refusal;
    }
    tally.reached(tenantId, this.#windows.peek(key)?.total ?? 0);
  }

  /** A directory has a limit of its own, so that provisioning and members cannot crowd each other out. */
  async countDirectory({ tenantId }: Principal): Promise<void> {
    await this.#use(`rate:${tenantId}:scim`, MAX_SCIM_REQUESTS_PER_MINUTE, "More than");
  }

  #use(key: string, limit: number, who: string): Promise<void> | undefined {
    const now = Date.now();
    let window = this.#windows.get(key);
    if (!window || window.endsAt <= now) {
      window = { endsAt: now + WINDOW_MS, used: 0, taken: 0, total: 0, spentLimit: 0 };
      this.#windows.set(key, window);
    }
    if (window.used < window.taken) return void window.used++;
    if (limit <= window.spentLimit) {
      const retryAfter = Math.ceil((window.endsAt - now) / 1000);
      throw new Refusal("rate_limited", `${who} ${limit} requests in a minute. Try again in ${retryAfter} s.`, {
        retryAfter,
      });
    }
    window.taking ??= this.#take(key, limit, window);
    return window.taking.then(() => this.#use(key, limit, who));
  }

  async #take(key: string, limit: number, window: Window): Promise<void> {
    // The operator may have lowered the limit below what is taken.
    const left = Math.max(0, limit - window.taken);
    const wanted = Math.min(Math.floor(window.used / 4) + 1, Math.ceil(limit / 100), left);
    const [taken, msLeft, total] = (await this.shared.run<[number, number, number]>(TAKE, [key], [wanted, limit])) ?? [
      wanted,
      WINDOW_MS,
      window.taken + wanted,
    ];
    window.total = total;
    window.taken += taken;
    window.spentLimit = taken < wanted || window.taken >= limit ? limit : 0;
    window.endsAt = Math.min(window.endsAt, Date.now() + msLeft);
    window.taking = undefined;
  }
}
