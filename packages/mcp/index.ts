export { McpEndpoint } from "./endpoint.ts";
export { callIn } from "./named-call.ts";
export { PromptMeter } from "./prompt-use/meter.ts";
export { readPromptUse } from "./prompt-use/report.ts";
export { sweepPromptUse } from "./prompt-use/store.ts";
export { sweepSubscriptions } from "./session.ts";
export { sweepTasks } from "./tasks/store.ts";
