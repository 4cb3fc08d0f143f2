export { checkWriteBudget, countWrite, sweepWrites } from "./budget.ts";
export { checkPolicy, checkPolicyOf } from "./check.ts";
export { areAlike, type Budget, callBudget, listingBudget, PolicyEvaluator, type Verdict } from "./evaluator.ts";
export { Expression } from "./expression.ts";
export { askedField } from "./fields.ts";
export { filtered, filterResult } from "./filter.ts";
export { freeFormWarnings } from "./free-form.ts";
export { parseJsonText } from "./json-text.ts";
export { filters, limitsFields, type Member, SIGHT, type Step, type Target } from "./judge.ts";
export { type Outline, outlinesOf, ruleReading } from "./outlines.ts";
export { loosenedRules, policyForRoles } from "./policy.ts";
export { areSimple } from "./quick.ts";
export { HOP, type Route, type Routes } from "./routes.ts";
export { losesRenamedTeam, missingTeamWarnings, namesTeam } from "./teams.ts";
export {
  bare,
  expressionsIn,
  type Filling,
  fill,
  type Held,
  hold,
  templateOf,
  type Variables,
  valueOfExpression,
} from "./templates.ts";
