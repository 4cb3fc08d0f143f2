import { DUAL_CONTROL_RULE } from "#approvals";
import { canonicalSource, mappingCommands } from "#canonical";
import { Catalog, GENERIC_TOOLS, type Source } from "#catalog";
import type { Tx } from "#db";
import { BuiltIn, type KitContext } from "#kits";
import type { AccessLog } from "#ledger";
import { channelCommands, siemCommands } from "#notifications";
import { listProviders, ProviderPlanner, type Providers, providerCommands, requireProvider } from "#providers";
import { administrationCommands } from "./commands.ts";

/** What is built in comes first, and no provider may take one of its names. */
export function buildCatalog(context: KitContext, providers: Providers, accessLog: AccessLog): Catalog {
  const builtIn = new BuiltIn(context);
  const planner = new ProviderPlanner(async (tx) => {
    const ours = [...(await builtIn.read(tx)), administration];
    const namesOf = (kind: "commands" | "prompts"): string[] =>
      ours.flatMap((provider) => provider[kind].map(({ name }) => name));
    return {
      command: new Set([...namesOf("commands"), ...Object.values(GENERIC_TOOLS), DUAL_CONTROL_RULE]),
      prompt: new Set(namesOf("prompts")),
      template: new Set(),
    };
  }, providers.kitConnection);
  const commandNames = async (tx: Tx): Promise<string[]> => [
    ...[...(await builtIn.read(tx)), administration].flatMap(({ commands }) => commands.map(({ name }) => name)),
    ...(await listProviders(tx)).flatMap(({ entries, names }) =>
      entries.map(({ key, givenName }) => names[key] ?? givenName),
    ),
  ];
  const commands = [
    ...administrationCommands(context, builtIn.kits),
    ...channelCommands(context.keyring),
    ...siemCommands(context.keyring),
    ...providerCommands(planner, (provider) => providers.hangUp(provider)),
    ...mappingCommands(requireProvider, commandNames),
  ];
  const administration: Source = { commands, resources: [], prompts: [] };
  const canonical = canonicalSource(context.ledger, (by, name) => providers.named(by, name));
  return new Catalog(
    {
      own: async (by) => [...(await builtIn.offeredTo(by)), administration],
      async services(by, need, own) {
        const offered = await providers.offeredTo(by, need);
        if (need === "commands") return [...offered, ...(await canonical(by, [...own, ...offered]))];
        return need === "relays" || offered.length > 0 ? offered : canonical(by, []);
      },
    },
    accessLog,
  );
}
