export {
  APPROVAL_STATES,
  type Approval,
  type ApprovalState,
  approvalUri,
  findApproval,
  reviewUrl,
} from "./approval.ts";
export { voidIfUnbacked, voidUnbacked } from "./backing.ts";
export { close, EXPIRY_JOB, expireIfDue, spend, voidWatchers, withdraw } from "./close.ts";
export { DecisionInput, decide } from "./decide.ts";
export { DECISION_EVIDENCE, type Decision, decisionsOf } from "./decisions.ts";
export {
  type Call,
  findOpen,
  findRepeat,
  findStandingRejection,
  openRequest,
  requestOf,
  type Subject,
} from "./open.ts";
export { type ApprovalSummary, type ApprovalView, listApprovals, maySee, viewApproval } from "./view.ts";
