import { SETTING_NAMES } from "#api";
import type { Command, Source } from "#catalog";
import { Audiences } from "#identity";
import type { KitContext } from "#kits";
import { clientCommands } from "./clients.ts";
import { connectorCommands } from "./connectors.ts";
import { groupCommands } from "./groups.ts";
import { identityProviderCommands } from "./identity-provider.ts";
import { kitCommand } from "./kits.ts";
import { libraryCommands } from "./library.ts";
import { memberCommands } from "./members.ts";
import { ruleCommands } from "./rules.ts";
import { settingCommand } from "./settings.ts";
import { summaryTemplateCommands } from "./summary-templates.ts";
import { toolSetCommands } from "./tool-sets.ts";
import { workflowCommands } from "./workflows.ts";

/** Changes to who is in a tenant, what it offers, and what its gate asks for. */
export function administrationCommands(context: KitContext, kits: Map<string, Source>): Command[] {
  return [
    ...memberCommands(context),
    ...clientCommands(context),
    ...SETTING_NAMES.map(settingCommand),
    ...identityProviderCommands(context),
    ...summaryTemplateCommands(),
    ...ruleCommands(kits),
    ...toolSetCommands(new Audiences(context.origin)),
    ...groupCommands(context),
    ...connectorCommands(),
    kitCommand(kits),
    ...libraryCommands(),
    ...workflowCommands(context),
  ];
}
