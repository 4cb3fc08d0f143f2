export { type Attempt, NotSent, OutcomeLost, type Reply, TurnedAway } from "./attempt.ts";
export type { CallSession } from "./call-session.ts";
export { Catalog, OFFER_URI } from "./catalog.ts";
export { coerce } from "./coerce.ts";
export {
  adapterCommand,
  type Command,
  consequentialCommand,
  controlCommand,
  EFFECTS,
  type Effect,
  GENERIC_TOOLS,
  type Json,
  type Loosening,
  type ObjectSchema,
  type OutsideDefinition,
  type OutsideSpec,
  outsideCommand,
  readCommand,
  serviceCommand,
  writeCommand,
} from "./command.ts";
export { pinOf } from "./definition.ts";
export { examplesOf } from "./examples.ts";
export * from "./exchange.ts";
export { type Explanation, explain, rulesOn } from "./explain.ts";
export { type Bindings, bind, Expression } from "./expression.ts";
export type { Repeat } from "./gate.ts";
export { ApprovalRequired, type CallOptions, Invoker, type Outcome, outputOf } from "./invoke.ts";
export { faultsAgainst, validatorOf } from "./json-schema.ts";
export { sweepWrites } from "./policy/budget.ts";
export { checkPolicy } from "./policy/check.ts";
export { askedField } from "./policy/fields.ts";
export { filterExchange, filterResult } from "./policy/filter.ts";
export { covers, Judge, limitsFields, type Member, ruleReading, type Target, type Verdict } from "./policy/judge.ts";
export { loosenedRules, Policy, type PolicyRule, policyForRoles } from "./policy/policy.ts";
export type * from "./provider.ts";
export type * from "./service.ts";
export { withinTimeLimit } from "./time-limit.ts";
export { countTokens } from "./tokens.ts";
