import { Refusal } from "#core";

const WINDOW_MS = 60_000;

/** Counts each member's requests on this replica, a minute at a time. */
export function rateLimiter(perMinute: number): (memberId: string) => void {
  const counts = new Map<string, number>();
  let resetsAt = 0;
  return (memberId) => {
    const now = Date.now();
    if (now >= resetsAt) {
      counts.clear();
      resetsAt = now + WINDOW_MS;
    }
    const count = (counts.get(memberId) ?? 0) + 1;
    counts.set(memberId, count);
    if (count <= perMinute) return;
    const retryAfter = Math.ceil((resetsAt - now) / 1000);
    throw new Refusal("rate_limited", `More than ${perMinute} requests in a minute. Try again in ${retryAfter} s.`, {
      retryAfter,
    });
  };
}
