import { fileURLToPath } from "node:url";

const SERVER = fileURLToPath(new URL("./stamp-server.mjs", import.meta.url));

/** A connector's file with the server `stamps`, which posts each call of its tool `stamp` to `url`. */
export const stampsFile = (issuer: string, url: string) => ({
  issuer,
  mcpServers: { stamps: { command: process.execPath, args: [SERVER, url] } },
});
