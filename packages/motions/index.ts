export { motionCommands } from "./commands.ts";
export type { MotionContext } from "./context.ts";
export { Definition, motionName } from "./definition.ts";
export { motionJobs } from "./jobs.ts";
export { openModel } from "./model/open.ts";
export { findModel, ModelInput, ModelView, modelCommands, stageModel } from "./model/settings.ts";
export { stopAllMotions } from "./restore.ts";
export { sweepRuns } from "./runs/lease.ts";
export { MOTION_EVIDENCE, requireVersion } from "./store.ts";
export { onEntryForMotions } from "./triggers/ledger.ts";
export { receiveWebhook, webhookOf } from "./triggers/webhook.ts";
export { suitsMotions } from "./validation/calls.ts";
export { FORMAT_URI, Problem } from "./validation/problems.ts";
export { validateMotion } from "./validation/validate.ts";
export {
  listRuns,
  MotionView,
  RunSummary,
  RunView,
  VersionSummary,
  viewMotions,
  viewRun,
  viewStep,
  viewVersions,
} from "./view.ts";
