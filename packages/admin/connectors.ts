import { type Connector, connectorDestination, declaredBy, Named } from "#api";
import { openRequests, voidRequests } from "#approvals";
import type { Command } from "#catalog";
import { checkNewConnector, createConnector, listConnectors, revokeConnector } from "#connectors";
import type { Tx } from "#db";
import { controlCommand, writeCommand } from "#invoke";
import { listDestinations } from "#providers";

const isBehind = (connector: string, url: unknown): boolean =>
  String(url).startsWith(connectorDestination(connector, ""));

const providersBehind = async (tx: Tx, connector: string): Promise<string[]> =>
  (await listDestinations(tx)).filter(({ url }) => isBehind(connector, url)).map(({ name }) => name);

export async function viewConnectors(tx: Tx): Promise<Connector[]> {
  const providers = await listDestinations(tx);
  return (await listConnectors(tx)).map((connector) => ({
    ...connector,
    servers: connector.servers.map((server) => ({
      ...server,
      providers: providers
        .filter(({ url }) => url === connectorDestination(connector.name, server.name))
        .map(({ name }) => name),
    })),
  }));
}

export function connectorCommands(): Command[] {
  return [
    controlCommand({
      ...declaredBy("POST /connectors"),
      title: "Make a connector's token",
      description:
        "Makes the token with which a connector of this name offers servers. Whoever holds it gets every call to the " +
        "providers that use the name, and answers for them. The admin who asked gets it, once.",
      secrets: ["token"],
      // A provider names its connector, so a new token can put another machine behind it. Reviewers are shown each one.
      async loosens(tx, _by, { name, replace }) {
        const replaces = await checkNewConnector(tx, name, replace);
        const names = await providersBehind(tx, name);
        const served = names.length > 0 ? `, which will get the calls to ${names.join(", ")}` : "";
        return {
          title: `${replaces ? "Replace the" : "Make a"} token for the connector ${name}${served}`,
          facts: {
            getsCallsTo: names,
            ...(replaces && { revokes: replaces }),
          },
        };
      },
      async run(tx, by, { name, replace }) {
        const token = await createConnector(tx, by, name, replace);
        // These are calls to the name's providers, and held changes that would lead a provider to it.
        for (const { id, command, definition, request } of await openRequests(tx)) {
          if (isBehind(name, command === "set_provider" ? request.input.url : definition.destination))
            await voidRequests(tx, by, { id }, "Its connector got a new token, so another machine may now answer.");
        }
        return { name, token };
      },
    }),
    writeCommand({
      ...declaredBy("DELETE /connectors/:name"),
      title: "Revoke a connector's token",
      description: "Ends a connector's token and its links at once. Its providers stay, and cannot be reached.",
      permission: "administer",
      output: Named,
      async run(tx, by, { name }) {
        await revokeConnector(tx, by, name);
        return { name };
      },
    }),
  ];
}
