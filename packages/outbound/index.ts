export { addressRange } from "./addresses.ts";
export { Cookies } from "./cookies.ts";
export { limitBody } from "./limit.ts";
export { type Answer, Outbound, OutboundError, type TextRequest } from "./outbound.ts";
export { TextResponse } from "./text-response.ts";
export { watchOutbound } from "./watch.ts";
