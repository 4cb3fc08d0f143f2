export { draftMotionCommand } from "./compose.ts";
export { composer } from "./tools.ts";
