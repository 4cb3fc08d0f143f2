export {
  APPROVAL_STATES,
  type Approval,
  type ApprovalState,
  approvalUri,
  findApproval,
  IS_OPEN,
  type MotionPlace,
  reviewUrl,
  selectApprovals,
} from "./approval.ts";
export { decisionChallenge, PasskeyProof, verifyDecisionPasskey } from "./assertion.ts";
export { voidIfUnbacked, voidUnbacked } from "./backing.ts";
export { close, EXPIRY_JOB, expireIfDue, spend, voidWatchers, withdraw } from "./close.ts";
export { DecisionInput, decide, RUN_JOB } from "./decide.ts";
export { DECISION_EVIDENCE, type Decision, decisionsOf } from "./decisions.ts";
export { DUAL_CONTROL_RULE, DUAL_CONTROL_URI, dualControlIsOn, setDualControl, WAY_BACK } from "./dual-control.ts";
export { deleteGroup, type Group, listGroups, saveGroup } from "./groups.ts";
export { claim, endLeaseIfDue, findUnsettled, LEASE_JOB, type Settlement } from "./lease.ts";
export { Leases } from "./leases.ts";
export {
  type Call,
  findOpen,
  findRepeat,
  findStandingRejection,
  openRequest,
  requestOf,
  type Subject,
} from "./open.ts";
export {
  Attestation,
  assertionOptions,
  enrolmentOptions,
  enrolPasskey,
  passkeyHolders,
  passkeyOf,
  removePasskey,
} from "./passkeys.ts";
export { RESOLUTION_EVIDENCE, ResolutionInput, resolve } from "./resolve.ts";
export { loseOpenRequests } from "./restore.ts";
export {
  approversUnder,
  defaultRuleFor,
  Rule,
  ruleOf,
  ruleProblem,
  saveRule,
  storedRuleNames,
  weakenings,
} from "./rules.ts";
export { approversMissing, DEFAULT_RULE, type Roster, readRoster, shortagesIn } from "./shortages.ts";
export { termsOf } from "./terms.ts";
export { type ApprovalSummary, type ApprovalView, listApprovals, maySee, viewApproval } from "./view.ts";
