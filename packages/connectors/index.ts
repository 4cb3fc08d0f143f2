export { ConnectorLinks } from "./links.ts";
export { sweepRelayed } from "./mailbox.ts";
export { IS_ATTACHED } from "./presence.ts";
export { checkNewConnector, createConnector, listConnectors, revokeConnector } from "./registry.ts";
export { newConnectorToken, parseConnectorToken } from "./token.ts";
