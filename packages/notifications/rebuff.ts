import { BUSY_RECEIVER_PAUSE_SECONDS, MAX_RETRY_AFTER_SECONDS } from "#core";
import { type Answer, OutboundError } from "#outbound";

const BUSY = [429, 502, 504];

/** RFC 9110 §10.2.3: seconds, or a date, which is in GMT even where it does not say so. */
function secondsIn(retryAfter: string, now: number): number {
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter);
  if (!/^[A-Z][a-z]{2}/.test(retryAfter)) return Number.NaN;
  return (Date.parse(retryAfter.endsWith("GMT") ? retryAfter : `${retryAfter} GMT`) - now) / 1000;
}

/** An answer other than 2xx, with what it asks of the sender: Standard Webhooks, "Delivery success and failure". */
export class Rebuff extends OutboundError {
  readonly isGone: boolean;
  /** For how long the whole channel must be left alone. */
  readonly pauseSeconds: number | undefined;

  constructor({ status, headers }: Pick<Answer, "status" | "headers">, now = Date.now()) {
    super(`The receiver answered ${status}.`, true);
    this.isGone = status === 410;
    const asked = secondsIn(String([headers["retry-after"]].flat()[0]).trim(), now);
    if (asked > 0) this.pauseSeconds = Math.min(asked, MAX_RETRY_AFTER_SECONDS);
    else if (Number.isNaN(asked) && BUSY.includes(status)) this.pauseSeconds = BUSY_RECEIVER_PAUSE_SECONDS;
  }
}
