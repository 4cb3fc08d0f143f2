import { LRUCache } from "lru-cache";
import { MAX_GITHUB_BACKOFF_SECONDS, MAX_SERVICE_CLIENTS } from "#core";

const UNSTATED_WAIT_SECONDS = 60;

/** When each account may call again, by "Handle rate limit errors appropriately" in GitHub's REST documentation. */
export class RateLimits {
  readonly #pauses = new LRUCache<string, { until: number; strikes: number }>({ max: MAX_SERVICE_CLIENTS });

  secondsLeft(account: string): number {
    return Math.max(0, Math.ceil(((this.#pauses.get(account)?.until ?? 0) - Date.now()) / 1000));
  }

  /** Records an answer's rate-limit headers, and says whether the answer is a rate-limit refusal. */
  note(account: string, { status, headers }: Response, message: string): boolean {
    const stated = (name: string): number | undefined =>
      /^\d{1,12}$/.test(headers.get(name) ?? "") ? Number(headers.get(name)) : undefined;
    const spent = stated("x-ratelimit-remaining") === 0;
    const reset = spent ? stated("x-ratelimit-reset") : undefined;
    const retryAfter = stated("retry-after");
    // Any other 403 is about permissions.
    const limited =
      status === 429 || (status === 403 && (spent || retryAfter !== undefined || /rate limit/i.test(message)));
    const earlier = this.#pauses.get(account) ?? { until: 0, strikes: 0 };
    const unstated = limited && reset === undefined && retryAfter === undefined;
    const seconds = Math.max(
      reset === undefined ? 0 : reset - Date.now() / 1000,
      limited ? (retryAfter ?? 0) : 0,
      unstated ? UNSTATED_WAIT_SECONDS * 2 ** earlier.strikes : 0,
    );
    const until = Math.max(earlier.until, Date.now() + Math.min(seconds, MAX_GITHUB_BACKOFF_SECONDS) * 1000);
    this.#pauses.set(account, {
      until: seconds > 0 ? until : earlier.until,
      strikes: limited ? earlier.strikes + 1 : 0,
    });
    return limited;
  }
}
