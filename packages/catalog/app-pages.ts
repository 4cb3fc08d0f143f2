// Hosts of MCP Apps throw on a tool whose page is not under `ui://`, and a provider's namespace changes a URI's scheme.
const PREFIX = "ui://countersign/";

/** The address under which a host is told to read a resource as an app's page. */
export const asPageUri = (uri: string): string =>
  uri.startsWith("ui://") && !uri.startsWith(PREFIX) ? uri : PREFIX + uri;

/** The URI of the resource that an address stands for, which is the only one that policy sees. */
export const behindPageUri = (uri: string): string => (uri.startsWith(PREFIX) ? uri.slice(PREFIX.length) : uri);
