export {
  type Attempt,
  hasResult,
  NotSent,
  OutcomeLost,
  type Reply,
  SessionRefused,
  type TaskAddress,
  type TaskQuery,
  type UpstreamTask,
} from "./attempt.ts";
export { AWAIT_JOB, isAwaited } from "./awaited-tasks.ts";
export type { CallSession } from "./call-session.ts";
export { checkAwaitedTask } from "./check-awaited-task.ts";
export { coerce } from "./coerce.ts";
export type { Calling } from "./define.ts";
export {
  adapterCommand,
  consequentialCommand,
  controlCommand,
  kitServiceCommand,
  type Loosening,
  providerCommand,
  readCommand,
  type ServiceDefinition,
  type ServiceOperation,
  writeCommand,
} from "./define.ts";
export { pinOf } from "./definition.ts";
export { explain, hiddenFrom, memberAskedAbout, policyOf, rulesOn } from "./explain.ts";
export { passGate, type Repeat } from "./gate.ts";
export { type CallOptions, type CommandAccess, Invoker } from "./invoke.ts";
export { faultsAgainst, requireFit } from "./json-schema.ts";
export { fieldKey } from "./kept-arguments.ts";
export type { KitServiceClient, KitServiceSpec } from "./kit-service.ts";
export { type Outcome, outputOf } from "./outcome.ts";
export { withReasonArgument } from "./reason.ts";
export { ApprovalRequired, refusalFor, whoDecides } from "./refusals.ts";
export { protocolCommand, routeCommand } from "./route-command.ts";
export { runOnApproval } from "./run-on-approval.ts";
