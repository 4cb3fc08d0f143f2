export { addressRange } from "./addresses.ts";
export { Cookies } from "./cookies.ts";
export { OutboundError } from "./error.ts";
export { FrameSocket } from "./frame-socket.ts";
export { limitBody } from "./limit.ts";
export { type Answer, Outbound, type TextRequest } from "./outbound.ts";
export { proxyUrl } from "./proxy.ts";
export { TextResponse } from "./text-response.ts";
export { watchOutbound } from "./watch.ts";
