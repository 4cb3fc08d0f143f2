export { type Attempt, NotSent, OutcomeLost, type Reply, SessionRefused } from "./attempt.ts";
export type { CallSession } from "./call-session.ts";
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
export { explain, memberAskedAbout, rulesOn } from "./explain.ts";
export type { Repeat } from "./gate.ts";
export { type CallOptions, type CommandAccess, Invoker } from "./invoke.ts";
export { faultsAgainst, requireFit } from "./json-schema.ts";
export type { KitServiceClient, KitServiceSpec } from "./kit-service.ts";
export { type Outcome, outputOf } from "./outcome.ts";
export { ApprovalRequired } from "./refusals.ts";
export { routeCommand } from "./route-command.ts";
export { runOnApproval } from "./run-on-approval.ts";
