export { type Config, readConfig, readKeyholderConfig, readMigrationConfig, readOwnerConfig } from "./config.ts";
export { SharedCounts } from "./limits/shared.ts";
export { readUse } from "./limits/use.ts";
export { createLogger } from "./logger.ts";
export { EXAMPLES_DIRECTORY, MIGRATIONS_DIRECTORY, SAMPLES_DIRECTORY } from "./paths.ts";
export { type Gateway, startGateway } from "./server.ts";
export { openServices, type Services } from "./services.ts";
