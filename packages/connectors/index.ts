export { IS_ATTACHED } from "./presence.ts";
export { newConnectorToken, parseConnectorToken } from "./token.ts";
