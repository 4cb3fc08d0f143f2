// The course of a request: the states that its ledger entries take it through.
import type { LedgerEntry } from "#api";
import { BUNDLE_PATHS } from "#proof";
import { type Case, isFiling } from "./case.ts";
import { Flaw } from "./flaws.ts";

/** For each type of entry, the states that it may follow and the state after it. Other types change nothing. */
const STEPS: Record<string, { from: string[]; to?: string }> = {
  "approval.opened": { from: ["new"], to: "pending" },
  "approval.decided": { from: ["pending"] },
  "approval.approved": { from: ["pending"], to: "approved" },
  "approval.running": { from: ["approved"], to: "running" },
  "approval.not_sent": { from: ["running"], to: "approved" },
  "approval.done": { from: ["approved", "running", "unknown"], to: "done" },
  "approval.failed": { from: ["running", "unknown"], to: "failed" },
  "approval.unknown": { from: ["running"], to: "unknown" },
  "approval.outcome_reported": { from: ["unknown"] },
  "approval.resolved": { from: ["unknown"] },
  "approval.corrected": { from: ["failed"], to: "done" },
  "approval.answered_late": { from: ["done", "failed"] },
  "approval.rejected": { from: [] },
  "approval.withdrawn": { from: [] },
  "approval.expired": { from: [] },
  "approval.void": { from: [] },
};

/** Each of these gets a receipt. */
const OUTCOMES = ["done", "failed", "unknown", "resolved", "corrected", "answered_late"].map(
  (name) => `approval.${name}`,
);

export interface Course {
  /** False only for a request that was still pending in a backup that was restored. */
  wasApproved: boolean;
  /** Whether its outcome was lost by a restore. */
  wasRestored: boolean;
  /** What the service answered after people had resolved it. */
  lateAnswer: string | null;
}

/** `own` are the request's entries. `expiresAt` is the deadline that it opened with. */
export function checkCourse({ receipt, flaws, ledgerPath }: Case, own: LedgerEntry[], expiresAt: number): Course {
  const path = BUNDLE_PATHS.receipt;
  const course: Course = { wasApproved: false, wasRestored: false, lateAnswer: null };
  let [state, deadline] = ["new", expiresAt];
  for (const { seq, at, type, data } of own) {
    if (seq > receipt.entry.seq) {
      flaws.unless(!OUTCOMES.includes(type), path, `It is out of date: entry ${seq} records a later outcome.`);
      continue;
    }
    if (type === "approval.shortened") deadline = Math.min(deadline, Date.parse(String(data.expiresAt)));
    const step = Object.hasOwn(STEPS, type) ? STEPS[type] : undefined;
    if (!step) continue;
    const isRestore = type === "approval.unknown" && data.cause === "restore";
    if (!(isRestore ? ["pending", "approved", "running"] : step.from).includes(state)) {
      throw new Flaw(ledgerPath, `Entry ${seq} (${type}) cannot follow while the request is ${state}.`);
    }
    if (state === "approved" && !isRestore) {
      flaws.unless(Date.parse(at) < deadline, path, "The request had expired when it began to run.");
    }
    const isSameRequest = data.digest === undefined || data.digest === receipt.request.digest;
    flaws.unless(isSameRequest, ledgerPath, `Entry ${seq} has the digest of another request.`);
    const isSameResult = isFiling(receipt) || data.result === undefined || data.result === receipt.result;
    flaws.unless(isSameResult, path, `Its result is not the one that entry ${seq} records.`);
    state = type === "approval.resolved" ? String(data.outcome) : (step.to ?? state);
    course.wasApproved ||= state === "approved";
    course.wasRestored ||= isRestore;
    if (type === "approval.corrected" || type === "approval.answered_late") course.lateAnswer = String(data.outcome);
  }
  // A filing's receipt names the entry of the filing, and not that of its request's outcome.
  if (isFiling(receipt)) return course;
  const last = own.find(({ seq }) => seq === receipt.entry.seq);
  const isRecorded = last?.hash === receipt.entry.hash && last.at === receipt.at && OUTCOMES.includes(last.type);
  flaws.unless(
    isRecorded && state === receipt.outcome,
    ledgerPath,
    "It does not record the outcome as the receipt has it.",
  );
  return course;
}
