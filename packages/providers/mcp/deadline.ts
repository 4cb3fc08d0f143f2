import { NotSent } from "#invoke";

/** Node 20 may collect an `AbortSignal.timeout` inside `AbortSignal.any`, which then never fires. */
export async function withDeadline<T>(
  ms: number,
  others: AbortSignal[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort("the call was cancelled");
  const timer = setTimeout(() => stop.abort(`it did not answer within ${ms / 1000} seconds`), ms);
  for (const other of others) other.addEventListener("abort", cancel);
  if (others.some(({ aborted }) => aborted)) cancel();
  try {
    return await work(stop.signal);
  } finally {
    clearTimeout(timer);
    for (const other of others) other.removeEventListener("abort", cancel);
  }
}

export const reasonOf = ({ reason }: AbortSignal): string =>
  typeof reason === "string" ? reason : "it did not answer in time";

/**
 * Stops waiting when the signal aborts, without cancelling the work, which others may be waiting for. For steps before
 * a call is sent: it rejects with `NotSent`.
 */
export function unlessAborted<T>(signal: AbortSignal, awaited: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new NotSent(`Nothing was sent to the server: ${reasonOf(signal)}.`));
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    awaited.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}
