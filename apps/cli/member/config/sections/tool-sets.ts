import { z } from "zod";
import { ToolSet, ToolSetName } from "#api";
import type { Api } from "../../api.ts";
import { differing } from "../compare.ts";
import type { Section, Step } from "../section.ts";
import { groupsAfterwards } from "./rules.ts";

async function held(api: Api): Promise<Map<string, ToolSet>> {
  return new Map((await api.list("GET /tool-sets")).map(({ name, commands, groups }) => [name, { commands, groups }]));
}

export const toolSets: Section<Record<string, ToolSet>> = {
  key: "toolSets",
  schema: z.record(ToolSetName, ToolSet),

  read: async ({ api }) => Object.fromEntries(await held(api)),

  async plan(wanted, context) {
    const { api, prune, earlier, fault } = context;
    const [current, groups] = await Promise.all([held(api), groupsAfterwards(context)]);
    const steps: Step[] = [];
    for (const [name, after] of Object.entries(wanted)) {
      const [path, before] = [["toolSets", name], current.get(name)];
      for (const group of after.groups.filter((one) => !groups.includes(one)))
        fault([...path, "groups"], `there is no group "${group}"`);
      const changed = differing(after, before ?? {});
      if (changed.length === 0) continue;
      const needs = earlier.filter(
        ({ action, path: [section, group] }) =>
          action === "add" && section === "groups" && after.groups.includes(String(group)),
      );
      const apply = async (): Promise<string> => {
        const { url, unmatched } = await api.call("PUT /tool-sets/:name", { params: { name }, body: after });
        return unmatched.length > 0 ? `${url} No tool fits ${unmatched.join(", ")}.` : url;
      };
      steps.push({ action: before ? "change" : "add", path, detail: changed.join(", "), before, after, needs, apply });
    }
    for (const [name, before] of prune ? current : []) {
      const apply = (): Promise<unknown> => api.send("DELETE /tool-sets/:name", { params: { name } });
      if (!Object.hasOwn(wanted, name)) steps.push({ action: "remove", path: ["toolSets", name], before, apply });
    }
    return steps;
  },
};
