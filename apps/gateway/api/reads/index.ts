import type { Services } from "../../services.ts";
import { bundleDownloads } from "./bundle.ts";
import { callReads } from "./calls.ts";
import { commandReads } from "./commands.ts";
import { connectorReads } from "./connectors.ts";
import { documentReads } from "./documents.ts";
import { memberReads } from "./members.ts";
import { providerReads } from "./providers.ts";
import { recordReads } from "./records.ts";
import type { Reads } from "./request.ts";
import { teamReads } from "./teams.ts";
import { workflowReads } from "./workflows.ts";

/** The type checker refuses an operation that reads and is missing here. */
export const readsOf = (services: Services): Reads => ({
  ...bundleDownloads(services),
  ...callReads(services),
  ...commandReads(services),
  ...documentReads(services),
  ...memberReads(services),
  ...providerReads(services),
  ...recordReads(services),
  ...connectorReads,
  ...teamReads(services),
  ...workflowReads(services),
});
