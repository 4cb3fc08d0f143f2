import { hostOf } from "./calls.ts";
import { saturate } from "./load.ts";
import { peerFile, startServer } from "./servers.ts";

/** The part of a provider's registration that offers the upstream's `echo` as a read, under two CEL rules. */
export const ECHO_AS_READ = {
  namespace: "",
  effects: { echo: "read" },
  policy: {
    rules: [
      { name: "admins", who: "'admin' in member.roles", access: "allow" },
      { name: "short", require: "size(input.text) < 1000" },
    ],
  },
};

export const echoOnStdio = (era: string) => ({
  command: process.execPath,
  args: [peerFile("upstream.mjs")],
  env: { REVISION: era },
});

/** mcp-proxy's own command, with the upstream on stdio. */
export function startMcpProxy(era: string) {
  const { command, args, env } = echoOnStdio(era);
  return startServer(
    (port) => [
      ...[process.execPath, peerFile("node_modules/.bin/mcp-proxy"), "--host", "127.0.0.1", "--port", String(port)],
      ...["--upstreamProtocol", "auto", "--", command, ...args],
    ],
    { PORT: "", ...env },
  );
}

/** One round of calls of `echo`, each with a text of its own. */
export async function echoing(era: string, url: string, token: string) {
  const host = await hostOf(era, url, token);
  let calls = 0;
  const next = () => {
    const text = `call ${++calls}`;
    return host("tools/call", { name: "echo", arguments: { text } }, ({ content }) => content[0].text === text);
  };
  return () => saturate({ url: new URL(url).origin, next }, 16, 3);
}
