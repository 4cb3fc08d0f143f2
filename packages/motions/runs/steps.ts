import { setTimeout as delay } from "node:timers/promises";
import { type Approval, findStepRequest } from "#approvals";
import { UpstreamError } from "#catalog";
import { type Json, type Principal, REPORTS, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { type CallOptions, NotSent, outputOf } from "#invoke";
import type { MotionContext } from "../context.ts";
import type { JudgeStep, NotifyStep, RunStep, Step } from "../definition.ts";
import { driftOf } from "../drift.ts";
import { type Runtime, StepFailure } from "../interpret.ts";
import type { Joined } from "../join.ts";
import { judge } from "../model/judge.ts";
import type { Version } from "../store.ts";
import type { Entry, Journal } from "./journal.ts";
import { type LeasedRun, LeaseLost } from "./lease.ts";
import { notify } from "./notify.ts";
import { readAll, shortfallOf } from "./pages.ts";
import { idsNamedBy, recordIdsIn } from "./record-ids.ts";
import { runUri } from "./start.ts";

/** Thrown to stop a run at this step without failing it. */
export class RunInterrupted extends Error {
  constructor(
    readonly how: "waiting" | "unknown" | "again" | "later" | "drift",
    message = "",
    readonly details: { request?: Pick<Approval, "id" | "state">; retryAfter?: number | undefined } = {},
  ) {
    super(message);
  }
}

/** A service answered that it did not do what a step asked. */
class ServiceFailure extends StepFailure {}

/** The client of the ledger entries that a run's steps make. */
export const clientOfRun = ({ id, name }: Pick<LeasedRun, "id" | "name">): { id: string; name: string } => ({
  id: `motion:${id}`,
  name: `Motion ${name}`,
});

// How long one job works on a run. It is well below STALE_JOB_SECONDS, after which a job counts as lost.
const SLICE_MS = 30_000;
const RECORD_RETRY_MS = 500;

const isEmpty = (value: unknown): boolean =>
  value === null || value === "" || (typeof value === "object" && Object.values(value).every(isEmpty));

/** Whether a refusal means that nothing was done, and that its cause may be temporary. */
function isRetryable({ code, details }: Refusal): boolean {
  const status = (details.result as Json | undefined)?.status;
  if (code === "upstream_failed")
    return !details.result || (typeof status === "number" && (status >= 500 || status === 429));
  return code === "rate_limited" || code === "in_progress" || (code === "conflict" && details.again === true);
}

/** Runs the steps of one run, each at most once, as the author of its version. */
export class StepRunner implements Runtime {
  readonly #until = Date.now() + SLICE_MS;
  #begun = 0;

  constructor(
    private readonly context: MotionContext,
    private readonly tenantId: string,
    private readonly run: LeasedRun,
    private readonly version: Version,
    private readonly journal: Journal,
  ) {}

  computed(path: string, step: Step, _input: unknown, work: () => Promise<unknown>): Promise<unknown> {
    return this.#once(path, {}, async () => {
      const output = await work();
      if (!("join" in step)) return { state: "done", output };
      const { matched, unmatchedLeft, unmatchedRight, ambiguous } = output as Joined;
      const unmatched = `${unmatchedLeft.length} unmatched on the left and ${unmatchedRight.length} on the right`;
      return { state: "done", output, note: `${matched.length} matched, ${unmatched}, ${ambiguous.length} ambiguous.` };
    });
  }

  judge(path: string, step: JudgeStep, input: unknown): Promise<unknown> {
    return this.#once(path, { input }, async () => {
      if (isEmpty(input)) return { state: "skipped", output: null, note: "There was nothing to judge." };
      await this.#author();
      const verdict = await judge(this.context, this.tenantId, step, input);
      if (!verdict) return { state: "skipped", output: null, note: "The organisation has set no model." };
      return { state: "done", output: verdict.value, tokens: verdict.tokens };
    });
  }

  notify(path: string, step: NotifyStep, input: Json): Promise<unknown> {
    const subject = runUri(this.run.name, this.run.id);
    const record = (tx: Tx, entry: Entry): Promise<void> => this.journal.write(tx, path, { input, ...entry });
    return this.#once(path, { input }, async () =>
      notify(this.context, await this.#author(), { subject, path, step, input, record }),
    );
  }

  command(path: string, step: RunStep, input: Json): Promise<unknown> {
    const about = { command: step.run, input };
    return this.#once(path, about, async () => {
      if (
        this.journal.stateOf(path) === "sending" ||
        (this.journal.stateOf(path) === "unknown" && !(await this.#requestOf(path)))
      ) {
        if (this.journal.stateOf(path) === "sending") REPORTS.outcomeLost.publish("write");
        return this.#lost(
          path,
          about,
          "The gateway stopped while this write was with its service. Look there before you run it again.",
        );
      }
      const settled = await this.#follow(path, about);
      if (settled) return settled;
      try {
        const output = await this.#invoke(path, step, input);
        const note = shortfallOf(output);
        const approvalId = (await this.#requestOf(path))?.id;
        return { state: "done", output, approvalId, ...(note && { note, isPartial: true }) };
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof UpstreamError)) throw error;
        const request = await this.#requestOf(path);
        const followed = request && !["approved", "done"].includes(request.state) && (await this.#follow(path, about));
        if (followed) return followed;
        if (error instanceof UpstreamError)
          throw new ServiceFailure(
            path,
            "error" in error.answer ? error.answer.error.message : "The service asked for input.",
          );
        if (error.code === "outcome_unknown" && !error.details.approvalId)
          return this.#lost(path, about, error.message);
        // The request was decided between the call and our reading of it, so run the step again.
        if (error.code === "approval_required") throw new RunInterrupted("again");
        // A write that may have been sent is never sent again.
        if (!(error instanceof NotSent) && this.journal.stateOf(path) === "sending")
          throw new (error.details.result ? ServiceFailure : StepFailure)(path, error.message);
        throw error;
      }
    });
  }

  async #invoke(path: string, { run: name, all }: RunStep, input: Json): Promise<Json> {
    const { invoker } = this.context.commands();
    const by = await this.#author();
    const { id: run, version } = this.run;
    const about = { command: name, input };
    const options: CallOptions = {
      motion: {
        place: { name: this.run.name, version, run, step: path },
        committing: (tx, output) => this.journal.write(tx, path, { ...about, state: "done", output }),
        sending: async (tx) => {
          await this.journal.write(tx, path, { ...about, state: "sending" });
          await this.#mark(tx, idsNamedBy(input));
        },
      },
    };
    if (all) return readAll((page) => invoker.invoke(by, name, page, { ...options, effect: "read" }), input);
    const outcome = await invoker.invoke(by, name, input, options);
    const output = outputOf(outcome);
    const { provider, effect } = outcome.command;
    if (provider && effect !== "read")
      await this.#keepAnswer((tx) => this.#mark(tx, [...idsNamedBy(input), ...recordIdsIn(output).slice(0, 1)]));
    return output;
  }

  /** Acts on the step's request, if any. Undefined means "make the call", which spends or repeats it. */
  async #follow(path: string, about: Partial<Entry>): Promise<Entry | undefined> {
    const request = await this.#requestOf(path);
    if (!request || request.state === "approved" || (request.state === "done" && request.result)) return undefined;
    const { id: approvalId, state, reason } = request;
    if (state === "done")
      return { state, approvalId, output: null, note: "A reviewer found that it ran. Its result was lost." };
    if (state !== "pending" && state !== "running" && state !== "unknown") {
      await this.#write((tx) => this.journal.write(tx, path, { ...about, state: "failed", approvalId }));
      throw new StepFailure(path, `Its request is ${state}. ${reason ?? ""}`.trim());
    }
    const how = state === "unknown" ? state : "waiting";
    await this.#write((tx) => this.journal.write(tx, path, { ...about, state: how, approvalId }));
    const why = how === "unknown" ? "A reviewer must resolve its request." : "It waits for its request.";
    throw new RunInterrupted(how, `${path}: ${why}`, { request });
  }

  async #lost(path: string, about: Partial<Entry>, note: string): Promise<never> {
    await this.#write((tx) => this.journal.write(tx, path, { ...about, state: "unknown", note }));
    throw new RunInterrupted("unknown", `${path}: ${note}`);
  }

  async #once(path: string, about: Partial<Entry>, work: () => Promise<Entry>): Promise<unknown> {
    const finished = this.journal.finished(path);
    if (finished) return finished.output;
    if (this.context.stopping.aborted || (this.#begun++ > 0 && Date.now() > this.#until))
      throw new RunInterrupted("again");
    this.journal.requireRoom(path);
    try {
      const entry = await work();
      await this.#keepAnswer((tx) => this.journal.write(tx, path, { ...about, ...entry }));
      // Round-trip through JSON, so that the output is the same as on a replay.
      return JSON.parse(JSON.stringify(entry.output ?? null));
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof StepFailure)) throw error;
      // The write may have run, as when its answer is too large to keep. It stays on record as sent.
      if (
        error instanceof StepFailure &&
        !(error instanceof ServiceFailure) &&
        this.journal.stateOf(path) === "sending"
      )
        throw new StepFailure(path, `The write was sent. ${error.message}`);
      // The job that this queues is held until the tenant is resumed.
      if (error instanceof Refusal && error.code === "tenant_suspended") throw new RunInterrupted("again");
      // The tokens of a model's answer are counted even if the answer did not fit its schema.
      const tokens = error instanceof Refusal ? (error.details.tokens as Entry["tokens"]) : undefined;
      const isFinal = error instanceof StepFailure || !isRetryable(error);
      await this.#keepAnswer((tx) =>
        this.journal.write(tx, path, { ...about, state: "failed", note: error.message, tokens, isFinal }),
      );
      if (error instanceof StepFailure) throw error;
      if (isFinal) throw new StepFailure(path, error.message);
      throw new RunInterrupted("later", `${path}: ${error.message}`, {
        retryAfter: error.details.retryAfter as number | undefined,
      });
    }
  }

  /** The author with their current roles. Stops the run if any command has changed since it was approved. */
  async #author(): Promise<Principal> {
    const by = await this.context.tokens.forJob(this.tenantId, this.version.authorId, clientOfRun(this.run));
    const drift = await driftOf(this.context.commands().catalog, by, this.version.pins);
    if (!by || drift) throw new RunInterrupted("drift", drift);
    return by;
  }

  /** The step's request. One that had come to nothing when the run was tried again is set aside, unless it was rejected. */
  async #requestOf(path: string): Promise<Approval | undefined> {
    const { id, retriedAt } = this.run;
    const request = await this.context.ledger.read(this.tenantId, (tx) => findStepRequest(tx, id, path));
    const isSpent = request && ["withdrawn", "expired", "void", "failed"].includes(request.state);
    return isSpent && retriedAt && request.createdAt < retriedAt ? undefined : request;
  }

  async #mark(tx: Tx, ids: string[]): Promise<void> {
    await tx.run(sql`update tenant.motion_runs set marks = marks || ${ids}::text[] where id = ${this.run.id}`);
  }

  /** Records a step's answer, retrying while this worker holds the run. An unrecorded write counts as lost. */
  async #keepAnswer(work: (tx: Tx) => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await this.#write(work);
      } catch (error) {
        if (error instanceof LeaseLost || error instanceof StepFailure || this.context.stopping.aborted) throw error;
      }
      await delay(RECORD_RETRY_MS);
    }
  }

  #write(work: (tx: Tx) => Promise<void>): Promise<void> {
    return this.context.db.withTenant(this.tenantId, "write", work);
  }
}
