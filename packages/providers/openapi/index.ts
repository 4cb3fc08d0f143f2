export { openApiDriver } from "./call.ts";
export type { Spec } from "./operations.ts";
export { readSpec } from "./read-spec.ts";
