import type { ServerResponse } from "node:http";
import { SharedWork } from "./shared-work.ts";
import type { Release, Shares } from "./shares.ts";

/** Its signal is aborted when something is no longer needed. Node builds a signal slowly, so it is read only if used. */
export type Lifetime = Pick<AbortController, "signal">;

/** Why work stops whose caller has hung up. It is no fault, and is not logged as one. */
export class CallerGone extends Error {
  readonly statusCode = 499;

  constructor() {
    super("The caller has gone.");
  }
}

/** Aborted once the whole answer has been sent, or its reader has gone. */
export function whenClosed(response: ServerResponse): AbortSignal {
  const closed = new AbortController();
  const abort = (): void => closed.abort(new CallerGone());
  if (response.closed) abort();
  else response.once("close", abort);
  return closed.signal;
}

const mib = (bytes: number): number => Math.ceil(bytes / 2 ** 20);

function releaseAt(until: AbortSignal, release: Release): void {
  if (until.aborted) release();
  else until.addEventListener("abort", release, { once: true });
}

/** The large requests and answers in a replica's memory. Each counts in its tenant's share until its signal is aborted. */
export class InFlight {
  readonly #shared = new Map<string, SharedWork<unknown>>();

  /** `shares` counts in MiB. */
  constructor(private readonly shares: Shares) {}

  /** Waits for room for bytes that are not in memory yet. */
  async hold(tenantId: string, bytes: number, until: AbortSignal): Promise<void> {
    releaseAt(until, await this.shares.take(tenantId, { amount: mib(bytes), signal: until }));
  }

  /** Waits for room, and loads something that never changes. All who need it at one time get one copy, counted once. */
  async share<T>(
    tenantId: string,
    { name, bytes }: { name: string; bytes: number },
    until: AbortSignal,
    load: (signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    until.throwIfAborted();
    const key = `${tenantId} ${name}`;
    const known = this.#shared.get(key);
    if (known) return known.join(until) as Promise<T>;
    const work = new SharedWork((signal) => this.hold(tenantId, bytes, signal).then(() => load(signal)));
    const forget = (): void => void (this.#shared.get(key) === work && this.#shared.delete(key));
    work.signal.addEventListener("abort", forget);
    work.result.catch(forget);
    this.#shared.set(key, work);
    return work.join(until);
  }

  /** Counts an answer that is in memory already, even if that takes the tenant over its share. */
  count(tenantId: string, bytes: number, until: AbortSignal): void {
    releaseAt(until, this.shares.force(tenantId, mib(bytes)));
  }

  /** Whether the tenant has more than its share, through `count` or one item that is larger than the share. */
  isOverdrawn(tenantId: string): boolean {
    return this.shares.isOverdrawn(tenantId);
  }
}
