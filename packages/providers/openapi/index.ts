export { openApiDriver } from "./call.ts";
export { readSpec } from "./read-spec.ts";
