import type { Command, Provider } from "#invoke";
import type { KitContext } from "../context.ts";
import { clientCommands } from "./clients.ts";
import { identityProviderCommands } from "./identity-provider.ts";
import { memberCommands } from "./members.ts";
import { ruleCommands } from "./rules.ts";

/** Changes to who is in a tenant and what its gate asks for. `others` are the commands that rules can be set for. */
export function administration(context: KitContext, others: Command[]): Provider {
  return {
    commands: [
      ...memberCommands(context),
      ...clientCommands(context),
      ...identityProviderCommands(context),
      ...ruleCommands(others),
    ],
    resources: [],
    prompts: [],
  };
}
