export { checkWriteBudget, countWrite, sweepWrites } from "./budget.ts";
export { checkPolicy } from "./check.ts";
export { type Bindings, bind, Expression } from "./expression.ts";
export { askedField } from "./fields.ts";
export { filterAnswer, filterRecords, filterResult } from "./filter.ts";
export {
  covers,
  filters,
  Judge,
  limitsFields,
  type Member,
  ruleReading,
  type Step,
  type Target,
  type Verdict,
} from "./judge.ts";
export { loosenedRules, policyForRoles } from "./policy.ts";
export { expressionOf, expressionsIn, fill } from "./templates.ts";
export { withinTimeLimit } from "./time-limit.ts";
