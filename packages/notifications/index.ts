export { listChannels } from "./channels.ts";
export { channelCommands, testChannelCommand } from "./commands.ts";
export { createMailer } from "./mailer.ts";
export { CHECKPOINT_JOB, DELIVERY_JOB, NotificationPlanner, REMINDER_JOB } from "./planner.ts";
export { NotificationSender } from "./sender.ts";
