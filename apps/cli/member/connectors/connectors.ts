import { connectCommand, type Item } from "#api";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, moment, table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { shellLine } from "../terminal/shell.ts";

type Connector = Item<"GET /connectors">;

const stateOf = ({ connected, lastHeardAt }: Connector): string =>
  connected ? "connected" : lastHeardAt ? "away" : "not connected yet";
const heardOf = ({ lastHeardAt }: Connector): string => (lastHeardAt ? moment(lastHeardAt) : "never");

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /connectors");
  const rows = items.map((item) => [
    item.name,
    stateOf(item),
    heardOf(item),
    item.servers.map(({ name }) => name).join(", "),
  ]);
  const none = "There are no connectors. Make one with: countersign connectors create NAME";
  return { json: { items }, text: table(["NAME", "STATE", "LAST HEARD", "SERVERS"], rows, none) };
}

export async function show(name: string): Promise<Answer> {
  const connector = await (await signedIn()).call("GET /connectors/:name", { params: { name } });
  const facts = columns([
    ["Connector", connector.name],
    ["State", stateOf(connector)],
    ["Last heard", heardOf(connector)],
    ["Token made", moment(connector.createdAt)],
  ]);
  const servers = connector.servers.map((server) => [
    server.name,
    server.kind,
    server.perMember ? "yes" : "no",
    server.providers.join(", "),
    server.approvedOnly.join(", "),
  ]);
  const instances = connector.instances.map(({ id, version, connectedAt }) => [id, version, moment(connectedAt)]);
  const parts = [
    facts,
    table(["SERVER", "KIND", "PER MEMBER", "PROVIDERS", "ONLY WITH AN APPROVAL"], servers, "It has offered no server."),
    table(["INSTANCE", "VERSION", "CONNECTED"], instances, "No instance is connected."),
  ];
  return { json: connector, text: parts.join("\n\n") };
}

export async function create(name: string, { replace }: { replace?: boolean }): Promise<Answer> {
  const api = await signedIn();
  const json = await api.call("POST /connectors", { body: { name, replace } });
  const add = shellLine(["providers", "add", "NAME", "--connector", name, "--server", "SERVER"]);
  const parts = [
    "Run this where the servers are. The token is not shown again.",
    `  ${inertLine(connectCommand(api.origin, json.token))}`,
    `Then add each server: ${add}`,
  ];
  return { json, text: parts.join("\n\n") };
}

export async function revoke(name: string): Promise<Answer> {
  await (await signedIn()).send("DELETE /connectors/:name", { params: { name } });
  return {
    json: { name },
    text: inertLine(`The token of ${name} is revoked. Its providers stay, and cannot be reached.`),
  };
}
