export { findChannel, listChannels } from "./channels.ts";
export { channelCommands, notificationTestCommands } from "./commands.ts";
export { mailStatusOf } from "./mail-status.ts";
export { createMailer } from "./mailer.ts";
export { CHECKPOINT_JOB, DELIVERY_JOB, NotificationPlanner } from "./planner.ts";
export { NotificationSender } from "./sender.ts";
export { saveSiemCommand, siemCommands } from "./siem/commands.ts";
export { findSiem, reviveSiem, SIEM_JOB, viewSiem } from "./siem/store.ts";
export { streamToSiem } from "./siem/stream.ts";
