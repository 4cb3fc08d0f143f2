import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import type { ConnectorServer } from "#api";
import { CONNECTOR_DRAIN_SECONDS, VERSION } from "#core";
import { Outbound, type Proxies, proxyUrl, Secrets } from "#outbound";
import { Dispatch, type Offered } from "./dispatch.ts";
import type { Server } from "./exchange.ts";
import { type Entry, gatewayOrigin, readConnectorFile } from "./file/read.ts";
import { TOKEN_VARIABLE } from "./file/variables.ts";
import { GatedServer } from "./gate/gated-server.ts";
import { issuerKeys, Statements } from "./gate/statements.ts";
import { PrivateApi } from "./http/private-api.ts";
import { PrivateMcp } from "./http/private-mcp.ts";
import { Link } from "./link.ts";
import { logWithout } from "./log.ts";
import { Pins } from "./pins.ts";
import { Processes } from "./stdio/processes.ts";
import { StdioServer } from "./stdio/stdio-server.ts";

/** Only the file names addresses, so none is ruled out. */
const ANY_ADDRESS = ["0.0.0.0/0", "::/0"];

function proxiesIn(env: NodeJS.ProcessEnv): Proxies {
  const read = (name: string): string => env[name.toLowerCase()] || env[name] || "";
  const [https, http] = ["HTTPS_PROXY", "HTTP_PROXY"].map((name) => {
    if (read(name) && !proxyUrl(read(name))) throw new Error(`${name} must look like http://proxy.example.com:3128.`);
    return proxyUrl(read(name));
  });
  return { https, http, except: read("NO_PROXY").match(/[^\s,]+/g) ?? [] };
}

function describe(entry: Entry): ConnectorServer {
  const { name, type, approvedOnly } = entry;
  return {
    name,
    kind: type === "openapi" ? type : "mcp",
    perMember: type === "stdio" && entry.perMember,
    approvedOnly,
  };
}

/** Runs a connector until a signal stops it. Rejects if it cannot start, or if the gateway will not have it. */
export async function connect(options: { url: string; config: string }, env: NodeJS.ProcessEnv): Promise<void> {
  const origin = gatewayOrigin("--url", options.url);
  const token = env[TOKEN_VARIABLE]?.trim();
  if (!token || !/^[!-~]+$/.test(token))
    throw new Error(`Set ${TOKEN_VARIABLE} to the token that was shown when an admin made the connector.`);
  const file = readConnectorFile(options.config, env);
  const secrets = new Secrets(Number.POSITIVE_INFINITY);
  // The longest go first, in case one holds another.
  for (const secret of [token, ...file.secrets].sort((a, b) => b.length - a.length)) secrets.add(secret);
  const log = logWithout(secrets);
  for (const note of file.notes) log(note);

  const instance = randomUUID();
  const proxies = proxiesIn(env);
  const outbound = new Outbound(ANY_ADDRESS, proxies);
  const pins = new Pins(file, origin, log);
  const statements = new Statements(pins, instance, issuerKeys(pins.keysUrl, outbound));
  const processes = new Processes(file, log);
  const serverOf = (entry: Entry): Server => {
    if (entry.type === "openapi") return new PrivateApi(entry, outbound, secrets, pins);
    const server =
      entry.type === "stdio"
        ? new StdioServer(entry, processes, instance)
        : new PrivateMcp(entry, outbound, secrets, instance);
    return entry.approvedOnly.length > 0 ? new GatedServer(entry, server, statements, log) : server;
  };
  const offered = file.entries.map((entry): [string, Offered] => [
    entry.name,
    { kind: describe(entry).kind, server: serverOf(entry) },
  ]);
  const dispatch = new Dispatch(new Map(offered), log);
  const link = new Link({
    ...{ origin, token, proxies, pins, secrets, log },
    hello: { type: "hello", instance, version: VERSION, servers: file.entries.map(describe) },
    take: (exchange) => void dispatch.take(exchange),
  });

  const drain = async (): Promise<void> => {
    if (dispatch.isDraining) return link.close();
    dispatch.isDraining = true;
    log("Stopping once the calls under way have ended. A second signal stops at once.");
    const deadline = Date.now() + CONNECTOR_DRAIN_SECONDS * 1000;
    while (link.isBusy && Date.now() < deadline) await pause(50);
    link.close();
  };
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, drain);
  process.on("exit", () => processes.kill());
  log(`Offering ${file.entries.map(({ name }) => name).join(", ")}.`);
  await link.run().finally(() => processes.stop());
}
