export { checkCanonicalCall } from "./check.ts";
export { mappingCommands } from "./commands.ts";
export { dialectOf } from "./dialects/index.ts";
export { mappedCommandNames } from "./problems.ts";
export { canonicalSource } from "./source.ts";
export { listMappings, saveMapping } from "./store.ts";
export { canonicalCommands, commandName } from "./subject.ts";
