import type { Kit } from "../kit.ts";
import { complianceCommands } from "./commands.ts";
import { briefs } from "./facts/resource.ts";
import { compliancePrompts } from "./prompts.ts";
import { Rechecks } from "./recheck.ts";
import { complianceResources } from "./resources.ts";

export const compliance: Kit = {
  name: "compliance",
  title: "Compliance",
  description: "The quarter's pack: nine documents, three workflows, and filing behind the gate.",
  onByDefault: true,
  provide: (context) => {
    const rechecks = new Rechecks(context.ledger);
    return {
      commands: complianceCommands(context, rechecks),
      resources: [...complianceResources(context), briefs(context.ledger, rechecks)],
      prompts: compliancePrompts(context),
    };
  },
};
