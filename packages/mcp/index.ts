export { McpEndpoint } from "./endpoint.ts";
export { sweepSubscriptions } from "./session.ts";
