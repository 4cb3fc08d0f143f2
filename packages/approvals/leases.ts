import { setTimeout as delay } from "node:timers/promises";
import type { Logger } from "pino";
import { LEASE_SECONDS, OUTCOME_WAIT_SECONDS, type Principal } from "#core";
import type { Database } from "#db";
import type { Ledger } from "#ledger";
import { type CallEnding, type Claim, endClaim, renewLease } from "./states.ts";

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2_000;

/** The approved calls that this replica has claimed, until it has recorded how each ended. */
export class Leases {
  readonly #underWay = new Set<Promise<unknown>>();
  #closed = false;

  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly log: Logger,
  ) {}

  /**
   * Makes a claimed call and records how it ended, renewing the lease throughout. The caller waits only a limited time
   * for the record, so it gets the service's answer even while Postgres is down.
   */
  async run<T extends { ending: CallEnding }>(by: Principal, claim: Claim, call: () => Promise<T>): Promise<T> {
    // If renewals fail, the lease ends and the outcome becomes `unknown`, which is safe.
    const renew = (): void =>
      void this.db.withTenant(by.tenantId, "write", (tx) => renewLease(tx, claim)).catch(() => {});
    const renewing = setInterval(renew, (LEASE_SECONDS * 1000) / 4).unref();
    const ended = call();
    const recorded = this.track(
      ended.then(({ ending }) => this.#record(by, claim, ending)).finally(() => clearInterval(renewing)),
    );
    await Promise.race([recorded, ended.then(() => delay(OUTCOME_WAIT_SECONDS * 1000, undefined, { ref: false }))]);
    return ended;
  }

  /** Gives back a claim whose commit was not confirmed, and whose call was therefore not sent. */
  release(by: Principal, claim: Claim): void {
    void this.track(this.#record(by, claim, { outcome: "not sent" }));
  }

  /** Makes a stopping replica wait for this work. */
  track<T>(work: Promise<T>): Promise<T> {
    const tracked: Promise<T> = work.finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  /** Waits for all tracked work. A call outlives a caller who hangs up, so open requests are not enough. */
  async settled(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.allSettled(this.#underWay);
  }

  /** Stops trying to record outcomes. Each unrecorded one is already in the log. */
  close(): void {
    this.#closed = true;
  }

  async #record(by: Principal, claim: Claim, ending: CallEnding): Promise<void> {
    const { tenantId } = by;
    for (let wait = FIRST_RETRY_MS; !this.#closed; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      try {
        return await this.ledger.writeFirst(tenantId, (tx) => endClaim(tx, by, claim, ending));
      } catch (err) {
        const about = { err, tenantId, approvalId: claim.approvalId, outcome: ending.outcome };
        if (wait === FIRST_RETRY_MS) this.log.error(about, "could not record how an approved call ended; retrying");
        // An erased tenant has no ledger to write to.
        if ((await this.ledger.head(tenantId).catch(() => undefined))?.seq === 0) return;
      }
      await delay(wait);
    }
  }
}
