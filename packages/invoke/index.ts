export { Catalog } from "./catalog.ts";
export {
  type Command,
  consequentialCommand,
  controlCommand,
  type Effect,
  type Loosening,
  readCommand,
  writeCommand,
} from "./command.ts";
export { ApprovalRequired, Invoker, type Outcome } from "./invoke.ts";
export type { Prompt, PromptArgument, Provider, ResourceContent, ResourceFamily, ResourceLink } from "./provider.ts";
