export { checkWriteBudget, countWrite, sweepWrites } from "./budget.ts";
export { checkPolicy } from "./check.ts";
export {
  covers,
  filters,
  limitsFields,
  type Member,
  PolicyEvaluator,
  ruleReading,
  type Step,
  type Target,
  type Verdict,
} from "./evaluator.ts";
export { type Bindings, bind, Expression } from "./expression.ts";
export { askedField } from "./fields.ts";
export { filterAnswer, filterRecords, filterResult } from "./filter.ts";
export { loosenedRules, policyForRoles } from "./policy.ts";
export { expressionOf, expressionsIn, fill } from "./templates.ts";
export { withinTimeLimit } from "./time-limit.ts";
