export { type Approval, approvalUri, reviewUrl, stateIn } from "./approval.ts";
export { approversUnder, ruleProblem, weakenings } from "./approvers.ts";
export { requireDisclosable } from "./bundle/disclosure.ts";
export { readRequestParts } from "./bundle/parts.ts";
export { writeRequestBundle } from "./bundle/write.ts";
export { decide } from "./decide.ts";
export { approvedBy, DECISION_EVIDENCE, decisionsOf } from "./decisions.ts";
export {
  DUAL_CONTROL_RULE,
  DUAL_CONTROL_URI,
  dualControlIsOn,
  OPERATOR_ADVICE,
  setDualControl,
} from "./dual-control.ts";
export {
  ANY_OPEN_PROVIDER_REQUEST,
  anyRequest,
  findApproval,
  findOpen,
  findRepeat,
  findSinceRejection,
  findStepRequest,
  findUnsettled,
  mayHaveRequest,
  openRequests,
  type RequestAbout,
  requestsAbout,
  stateOfRequest,
} from "./find.ts";
export { dismiss } from "./follow-up.ts";
export { requireFreshSignIn } from "./fresh-sign-in.ts";
export {
  channelsServing,
  deleteGroup,
  findGroup,
  groupUri,
  listGroups,
  MEMBERS_OF_G,
  type NewGroup,
  obstacleToDeleting,
  rulesNaming,
  saveGroup,
  teamNames,
} from "./groups.ts";
export { listInbox } from "./inbox.ts";
export { Leases } from "./leases.ts";
export { openRequest } from "./open.ts";
export {
  addPasskey,
  enrolmentOptions,
  enrolPasskey,
  passkeyChangeOptions,
  removeAllPasskeys,
  removePasskey,
} from "./passkey-changes.ts";
export { assertionOptions, listPasskeys, passkeyHolders } from "./passkeys.ts";
export { isOutcome, named, ownEntries } from "./receipt.ts";
export { type DecisionRecord, decisionRecords, FINDING_EVIDENCE, RESOLUTION_EVIDENCE } from "./records.ts";
export { type Call, changeSince, type Subject, WORDING_PARTS } from "./request.ts";
export { resolve } from "./resolve.ts";
export { revalidateOpenRequests, voidIfInvalid } from "./revalidate.ts";
export {
  defaultRuleFor,
  deleteRule,
  type RuledCommand,
  ruleAmong,
  ruleNameFor,
  ruleOf,
  type StoredRules,
  saveRule,
  storedRules,
} from "./rules.ts";
export { approversMissing, DEFAULT_RULE, type Roster, readRoster, shortagesIn } from "./shortages.ts";
export {
  type CallEnding,
  type Claim,
  claim,
  EXPIRY_JOB,
  endClaim,
  endLeaseIfDue,
  expireIfDue,
  LEASE_JOB,
  loseOpenRequests,
  REMINDER_JOB,
  RUN_JOB,
  spend,
  voidRequests,
  voidWatchers,
} from "./states.ts";
export { headlineOf } from "./summary/requests.ts";
export { templateProblem } from "./summary/template.ts";
export {
  deleteSummaryTemplate,
  findSummaryTemplate,
  listSummaryTemplates,
  saveSummaryTemplate,
} from "./summary/templates.ts";
export { resolutionTermsOf, termsOf } from "./terms.ts";
export { checkRequestStates } from "./verify.ts";
export { listApprovals, maySee, viewApproval } from "./view.ts";
export { withdraw } from "./withdraw.ts";
