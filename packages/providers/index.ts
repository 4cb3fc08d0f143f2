export { CHECK_JOB } from "./apply.ts";
export { providerCommands } from "./commands.ts";
export { connectUrl } from "./credentials/connections.ts";
export { CLIENT_DOCUMENT, clientDocument } from "./credentials/registration.ts";
export { installAddress } from "./install.ts";
export type { KitConnection } from "./kit-connection.ts";
export { ProviderPlanner } from "./plan.ts";
export { Providers } from "./providers.ts";
export {
  commandNamesOf,
  findProvider,
  listDestinations,
  listProviders,
  type Provider,
  requireProvider,
} from "./record.ts";
export { providerRouteCommands } from "./route-commands.ts";
export { endSessions, SESSION_JOB } from "./sessions/store.ts";
export { viewChange, viewCommands, viewInlineSpec } from "./view.ts";
