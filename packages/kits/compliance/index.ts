import type { Provider } from "#invoke";
import type { KitContext } from "../context.ts";
import { complianceCommands } from "./commands.ts";
import { compliancePrompts } from "./prompts.ts";
import { complianceResources } from "./resources.ts";

export function compliance(context: KitContext): Provider {
  return {
    commands: complianceCommands(context),
    resources: complianceResources(context),
    prompts: compliancePrompts(context),
  };
}
