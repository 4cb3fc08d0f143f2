export { Catalog } from "./catalog.ts";
export { type Command, consequentialCommand, type Effect, readCommand, writeCommand } from "./command.ts";
export { Invoker, type Outcome } from "./invoke.ts";
export type { Prompt, PromptArgument, Provider, ResourceContent, ResourceFamily, ResourceLink } from "./provider.ts";
