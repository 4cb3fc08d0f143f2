export { addressRange } from "./addresses.ts";
export { Outbound, OutboundError } from "./outbound.ts";
