export { type Channel, listChannels } from "./channels.ts";
export { channelCommands } from "./commands.ts";
export { Courier } from "./courier.ts";
export { createMailer, type Mailer } from "./mailer.ts";
export { CHECKPOINT_JOB, DELIVERY_JOB, Planner, REMINDER_JOB } from "./planner.ts";
