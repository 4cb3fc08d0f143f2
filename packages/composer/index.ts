export { Composition, compose } from "./compose.ts";
export { composer, Validated } from "./tools.ts";
