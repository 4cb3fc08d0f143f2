import { declaredBy, Named, type ToolSet, type ToolSetView } from "#api";
import { listGroups } from "#approvals";
import type { Catalog, Command } from "#catalog";
import { can, covers, MAX_TOOL_SETS, type Principal, Refusal } from "#core";
import type { Audiences } from "#identity";
import { writeCommand } from "#invoke";
import type { Ledger } from "#ledger";
import { deleteToolSet, listToolSets, type NamedToolSet, saveToolSet } from "#teams";

const serves = ({ groups }: ToolSet, member: Principal): boolean =>
  groups.length === 0 || groups.some((group) => member.groups.includes(group));

/** The principal of a request that came to a tool set's URL. */
export async function narrowedTo(ledger: Ledger, by: Principal, name: string): Promise<Principal> {
  const set = (await ledger.cached(by, "tool sets", listToolSets)).find((one) => one.name === name);
  if (!set) throw new Refusal("not_found", "There is no such tool set. Ask an admin for its URL.");
  if (!serves(set, by)) throw new Refusal("policy_denied", "This tool set is for teams that you are not in.");
  return { ...by, inToolSet: (command) => covers(set.commands, [command]) };
}

/** Those of `sets` that the member may see. */
export async function viewToolSets(
  catalog: Catalog,
  audiences: Audiences,
  by: Principal,
  sets: NamedToolSet[],
): Promise<ToolSetView[]> {
  const commands = can(by, "audit") ? await catalog.allCommands(by) : undefined;
  const tools = commands?.filter(({ forHosts }) => forHosts).map(({ name }) => name);
  return sets
    .filter((set) => can(by, "audit") || serves(set, by))
    .map((set) => ({
      ...set,
      url: audiences.mcp(by.tenantSlug, set.name).url,
      unmatched: tools ? set.commands.filter((entry) => !covers([entry], tools)) : [],
    }));
}

/** A set narrows what its members could call anyway, so no change of one loosens control. */
export const toolSetCommands = (audiences: Audiences): Command[] => [
  writeCommand({
    ...declaredBy("PUT /tool-sets/:name"),
    title: "Make or replace a tool set",
    description: "Serves some of the tools at a URL of their own. It grants nothing.",
    permission: "administer",
    prepare: async (by, set, catalog) => (await viewToolSets(catalog, audiences, by, [set]))[0] as ToolSetView,
    async run(tx, by, { name, commands, groups }, view) {
      const known = (await listGroups(tx)).map((group) => group.name);
      const unknown = groups.find((group) => !known.includes(group));
      if (unknown) throw new Refusal("invalid_input", `groups: there is no team "${unknown}".`, { field: "groups" });
      if ((await listToolSets(tx)).filter((set) => set.name !== name).length >= MAX_TOOL_SETS)
        throw new Refusal("conflict", `A tenant can have at most ${MAX_TOOL_SETS} tool sets.`);
      await saveToolSet(tx, by, { name, commands, groups });
      return view;
    },
  }),
  writeCommand({
    ...declaredBy("DELETE /tool-sets/:name"),
    title: "Delete a tool set",
    description: "Its URL stops answering.",
    permission: "administer",
    output: Named,
    async run(tx, by, { name }) {
      await deleteToolSet(tx, by, name);
      return { name };
    },
  }),
];
