import {
  type Approval,
  type Call,
  changeSince,
  DUAL_CONTROL_RULE,
  DUAL_CONTROL_URI,
  dualControlIsOn,
  expireIfDue,
  findApproval,
  findOpen,
  findRepeat,
  findSinceRejection,
  findUnsettled,
  openRequest,
  type Subject,
  spend,
  termsOf,
  voidIfInvalid,
  voidRequests,
} from "#approvals";
import { type Json, REPEAT_WINDOW_SECONDS, Refusal, SYSTEM } from "#core";
import type { WriteTx } from "#ledger";
import type { UpstreamTask } from "./attempt.ts";
import type { LocalHandler } from "./define.ts";

export const NO_LONGER_GATED = "This change needs no approval any more. Make it again.";

/** The earlier run whose stored result answers a call. */
export interface Repeat {
  approvalId: string;
  ranAt: Date;
  /** Whether a new run can be asked for. A filing is never made twice. */
  mayRunAgain: boolean;
}

/** "Not run" is a value and not an exception, because the transaction that opened the request must commit. */
export type GateResult =
  | { ran: true; output: Json; repeat?: Repeat; failed?: boolean; task?: UpstreamTask | undefined }
  | { ran: false; approval: Approval };

export type Ran = Extract<GateResult, { ran: true }>;

export function repeatOf({ id, closedAt }: Approval, output: Json, mayRunAgain = true): GateResult {
  return { ran: true, output, repeat: { approvalId: id, ranAt: closedAt as Date, mayRunAgain } };
}

/** What a request for a call's approval is made from: the name of its rule, and its subject. */
export interface RequestSpec {
  ruleName: string;
  subject(): Promise<Subject>;
}

/** The gate of a call whose effect is inside Postgres. All of it runs under the tenant's lock. */
export interface Gate extends RequestSpec {
  repeatSeconds: number | "always";
  run(approval: Approval): Promise<Json>;
  /** Fields of the output that the caller alone gets, and that are not stored. */
  secrets: string[];
}

/** A consequential command always has a gate. A write has one when it loosens control under dual control. */
export async function gateFor(
  tx: WriteTx,
  handler: LocalHandler,
  { by, command, input }: Call,
): Promise<Gate | undefined> {
  if (handler.effect === "consequential") {
    return {
      ruleName: command,
      repeatSeconds: handler.repeatSeconds ?? REPEAT_WINDOW_SECONDS,
      subject: () => handler.subject(tx, by, input),
      run: (approval) => handler.run(tx, by, approval.request.input, approval),
      secrets: [],
    };
  }
  if (handler.effect !== "write" || !handler.loosens || !(await dualControlIsOn(tx))) return undefined;
  const loosening = await handler.loosens(tx, by, input);
  return (
    loosening && {
      ruleName: DUAL_CONTROL_RULE,
      // A setting can be changed back and forth, so the same call later is a new change.
      repeatSeconds: 0,
      subject: async () => ({
        ...loosening,
        watches: [DUAL_CONTROL_URI],
        barred: [by.memberId, ...(loosening.gainers ?? [])],
      }),
      run: (approval) => handler.run(tx, by, approval.request.input, undefined),
      secrets: handler.secrets ?? [],
    }
  );
}

/** Whether an open request is still valid for exactly this call. If not, it is closed with the reason. */
export async function stillStands(tx: WriteTx, open: Approval, call: Call, subject: Subject): Promise<boolean> {
  if (await expireIfDue(tx, open.id)) return false;
  const changed = changeSince(open, call, subject);
  if (!changed) return !(await voidIfInvalid(tx, SYSTEM, open));
  await voidRequests(tx, SYSTEM, { id: open.id }, `${changed} changed after the request opened.`);
  return false;
}

export interface HowAsked {
  /** The requester is asking from the console or the CLI, and so may ask again for what was rejected. */
  inPerson?: boolean;
  reason?: string | undefined;
}

/** The request that applies to a call now: the open one, a rejection that still holds, or a new one. */
export async function requestFor(
  tx: WriteTx,
  gate: RequestSpec,
  call: Call,
  { inPerson, reason }: HowAsked = {},
): Promise<Approval> {
  const subject = await gate.subject();
  const open = await findOpen(tx, call);
  if (open && (await stillStands(tx, open, call, subject))) {
    // The answer offers the requester to confirm only if today's rule still lets them.
    return open.rule.selfConfirm ? { ...open, eligible: (await termsOf(tx, open)).approvers } : open;
  }
  // The call's digest changes with its subject. A rejection holds only if it is the latest request for today's digest.
  const earlier = inPerson ? [] : await findSinceRejection(tx, call);
  const latest = earlier.find((request) => !changeSince(request, call, subject));
  return latest?.state === "rejected" ? latest : openRequest(tx, call, gate.ruleName, subject, reason);
}

/** Rechecks an approved request just before it is spent, and gives it as it then is. */
export async function confirmRequest(tx: WriteTx, gate: RequestSpec, call: Call, id: string): Promise<Approval> {
  const current = async (): Promise<Approval> => (await findApproval(tx, id)) as Approval;
  const approval = await current();
  if (approval.state !== "approved") return approval;
  return (await stillStands(tx, approval, call, await gate.subject())) ? approval : current();
}

/** Refuses a call while any member's call with the same input is running or has an unknown outcome. */
export async function requireSettled(tx: WriteTx, call: Call, target?: string): Promise<void> {
  const unsettled = await findUnsettled(tx, call, target);
  if (unsettled) throw unsettledRefusal(unsettled);
}

export function unsettledRefusal({ id, state, reason }: Pick<Approval, "id" | "state" | "reason">): Refusal {
  if (state === "running") {
    return new Refusal("in_progress", `This call is running now, as request ${id}. Ask again shortly.`, {
      approvalId: id,
      forPeople: "The same call is running now.",
    });
  }
  const message =
    `This call may have run as request ${id}, and its outcome is unknown. ${reason ?? ""} ` +
    "It does not run again until a reviewer has found out what happened and resolved the request.";
  return new Refusal("outcome_unknown", message, {
    approvalId: id,
    forPeople: "The same call may have run already. A reviewer must find out whether it did before it can run again.",
  });
}

async function runIfApproved(tx: WriteTx, gate: Gate, call: Call, approval: Approval): Promise<GateResult> {
  if (approval.state !== "approved") return { ran: false, approval };
  return { ran: true, output: await spend(tx, call.by, approval, () => gate.run(approval), gate.secrets) };
}

/** Runs a call if, and only if, an approval of its digest can be spent. */
export async function passGate(tx: WriteTx, gate: Gate, call: Call): Promise<GateResult> {
  // Look for a repeat before reading the subject, because the first run changed the subject.
  const earlier = gate.repeatSeconds === 0 ? undefined : await findRepeat(tx, call, gate.repeatSeconds);
  if (earlier?.result) return repeatOf(earlier, earlier.result, gate.repeatSeconds !== "always");
  // A call inside Postgres can have an unknown outcome too, after a restore from a backup.
  await requireSettled(tx, call);
  return runIfApproved(tx, gate, call, await requestFor(tx, gate, call));
}

/** Like `passGate`, but for one given request. It never opens another. */
export async function passGateWith(tx: WriteTx, gate: Gate | undefined, call: Call, id: string): Promise<GateResult> {
  const current = async (): Promise<Approval> => (await findApproval(tx, id)) as Approval;
  const approval = await current();
  if (approval.result) return repeatOf(approval, approval.result, gate?.repeatSeconds !== "always");
  if (approval.state !== "approved") return { ran: false, approval };
  if (!gate) {
    await voidRequests(tx, SYSTEM, { id }, NO_LONGER_GATED);
    return { ran: false, approval: await current() };
  }
  await requireSettled(tx, call);
  return runIfApproved(tx, gate, call, await confirmRequest(tx, gate, call, id));
}
