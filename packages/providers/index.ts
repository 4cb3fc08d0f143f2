export { providerCommands } from "./commands.ts";
export { Credential } from "./credentials/credential.ts";
export { installAddress } from "./install.ts";
export { Planner as ProviderPlanner } from "./plan.ts";
export { Providers } from "./providers.ts";
export { listProviders, type Registered, requireProvider } from "./record.ts";
export { endSessions as endUpstreamSessions, SESSION_JOB } from "./sessions/store.ts";
export { ProviderName, Registration, Tuning } from "./settings.ts";
export { readSpecText } from "./texts.ts";
export { type ProviderView, viewChange, viewCommands, viewProvider } from "./view.ts";

export const CHECK_JOB = "check_provider_definitions";
