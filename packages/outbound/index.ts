export { addressRange } from "./addresses.ts";
export { Incoming } from "./incoming.ts";
export { limitBody } from "./limit.ts";
export { Outbound, OutboundError, type Plain } from "./outbound.ts";
export { watchOutbound } from "./watch.ts";
