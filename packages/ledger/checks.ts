import type { CheckResult, Verification } from "#api";
import { FULL_CHECK_STEP_MS, type Head, INCREMENTAL_CHECK_MS } from "#core";
import { type Database, sql } from "#db";
import { type Checkpoint, contradiction, GENESIS } from "#proof";
import { advanceJob, extendResult, readChecks, replaceResult } from "./check-store.ts";
import type { Failure } from "./failure.ts";
import type { Ledger } from "./ledger.ts";
import { SharedRuns } from "./shared-runs.ts";
import { Frontier } from "./tree/frontier.ts";
import { type CheckedPage, checkPage, earliest, type Records } from "./verify.ts";

interface Walk {
  from: Head;
  /** No page is begun after so long. */
  forMs?: number;
  signal?: AbortSignal;
  onPage?(page: CheckedPage): void;
}

interface FullCheck extends CheckedPage {
  /** The hashes of the entries that callers' checkpoints name. */
  hashes: Map<number, string>;
  /** The roots of the trees that end with those entries, worked out with no stored node. */
  roots: Map<number, string>;
}

const now = (): string => new Date().toISOString();

const otherRoot = ({ seq, root, at }: Checkpoint, found: string | undefined): string | undefined =>
  root && root !== found ? `Entries 1 to ${seq} do not have the root that the checkpoint of ${at} has.` : undefined;

function fullResult(since: string, { reached, failure, stateFailure }: CheckedPage): CheckResult {
  const [at, found] = [now(), failure ?? stateFailure];
  return { checked: reached, since, at, full: { entries: reached.seq, at }, ...(found && { failure: found }) };
}

/** Verifies tenants' ledgers, a page at a time, and keeps the last result. */
export class Checks {
  readonly #full = new SharedRuns<Checkpoint[], FullCheck>((tenantId, checkpoints, signal) =>
    this.#checkAll(tenantId, checkpoints.flat(), signal),
  );
  readonly #incremental = new SharedRuns<undefined, void>((tenantId, _, signal) => this.#checkNewer(tenantId, signal));

  constructor(
    private readonly db: Database,
    private readonly ledger: Ledger,
    private readonly records: Records,
  ) {}

  /** Checks the whole chain, all of it after this call began. It must also pass through the head of each checkpoint. */
  async verify(tenantId: string, checkpoints: Checkpoint[], signal: AbortSignal): Promise<Verification> {
    const { head, hashes, roots, ...found } = await this.#full.run(tenantId, checkpoints, signal);
    const contradictions = checkpoints.map((checkpoint) => {
      const reason =
        contradiction(checkpoint, hashes.get(checkpoint.seq)) ?? otherRoot(checkpoint, roots.get(checkpoint.seq));
      return reason ? { seq: checkpoint.seq, reason } : undefined;
    });
    const failure = found.failure ?? earliest(...contradictions) ?? found.stateFailure;
    return { ok: !failure, entries: head.seq, head, ...(failure && { failure }) };
  }

  /** Carries the stored result on over newer entries, for a short while. A failure stays until a full check passes. */
  checkNewer(tenantId: string, signal: AbortSignal): Promise<void> {
    return this.#incremental.run(tenantId, undefined, signal);
  }

  /** The job of a full check. It works for a few seconds, and leaves the rest to another job. */
  async continueFullCheck(tenantId: string, id: string): Promise<void> {
    const { job } = await this.ledger.read(tenantId, readChecks);
    if (job?.id !== id) return;
    const page = await this.#walk(tenantId, { from: job.reached, forMs: FULL_CHECK_STEP_MS });
    const stateFailure = earliest(job.stateFailure, page.stateFailure);
    const next =
      page.failure || page.isLast
        ? fullResult(job.since, { ...page, stateFailure })
        : { ...job, reached: page.reached, stateFailure, movedAt: now() };
    await this.db.withTenant(tenantId, "write", (tx) => advanceJob(tx, job, next));
  }

  /** Gives the last page that it checked, with the earliest `stateFailure` of them all. */
  async #walk(tenantId: string, { from, forMs = Infinity, signal, onPage }: Walk): Promise<CheckedPage> {
    const deadline = Date.now() + forMs;
    let stateFailure: Failure | undefined;
    for (let reached = from; ; ) {
      const page: CheckedPage = await this.ledger.readInTurn(
        tenantId,
        (tx) => checkPage(tx, this.records, reached),
        signal,
      );
      onPage?.(page);
      stateFailure = earliest(stateFailure, page.stateFailure);
      if (page.failure || page.isLast || Date.now() > deadline) return { ...page, stateFailure };
      reached = page.reached;
    }
  }

  async #checkAll(tenantId: string, checkpoints: Checkpoint[], signal: AbortSignal): Promise<FullCheck> {
    const since = now();
    const named = new Set(checkpoints.map(({ seq }) => seq));
    const hashes = new Map<number, string>();
    const roots = new Map<number, string>();
    const lastWithRoot = checkpoints.reduce((last, { seq, root }) => (root ? Math.max(last, seq) : last), 0);
    const frontier = new Frontier();
    const onPage = ({ entries }: CheckedPage): void => {
      for (const { seq, hash } of entries) {
        if (named.has(seq)) hashes.set(seq, hash);
        if (seq > lastWithRoot) continue;
        frontier.add(hash);
        if (named.has(seq)) roots.set(seq, frontier.root);
      }
    };
    const page = await this.#walk(tenantId, { from: GENESIS, signal, onPage });
    await this.ledger.noteIfWritable(tenantId, (tx) => replaceResult(tx, fullResult(since, page)));
    return { ...page, hashes, roots };
  }

  async #checkNewer(tenantId: string, signal: AbortSignal): Promise<void> {
    const { result: last } = await this.ledger.read(tenantId, readChecks, signal);
    if (last?.failure) return;
    const { checked: from = GENESIS, since = now() } = last ?? {};
    const lost = last && (await this.#checkStillThere(tenantId, last, signal));
    const page = lost ? undefined : await this.#walk(tenantId, { from, forMs: INCREMENTAL_CHECK_MS, signal });
    const failure = lost ?? page?.failure ?? page?.stateFailure;
    const checked = page?.reached ?? from;
    if (!failure && checked.seq === from.seq) return;
    const result = { ...last, checked, since, at: now(), ...(failure && { failure }) };
    await this.db.withTenant(tenantId, "write", (tx) => extendResult(tx, last, result));
  }

  async #checkStillThere(tenantId: string, last: CheckResult, signal: AbortSignal): Promise<Failure | undefined> {
    const { seq, hash } = last.checked;
    const find = sql`select seq from tenant.ledger where seq = ${seq} and hash = ${hash}`;
    if (await this.ledger.read(tenantId, (tx) => tx.maybeOne(find), signal)) return undefined;
    return { seq, reason: `Entry ${seq} is missing, or is not the one that was checked at ${last.at}.` };
  }
}
