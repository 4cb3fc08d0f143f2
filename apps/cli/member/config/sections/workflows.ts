import { z } from "zod";
import { Workflow, workflowName } from "#api";
import { changeOf, differing } from "../compare.ts";
import type { Section, Step } from "../section.ts";

/** The sections that can bring a resource, or change a tool's effect. */
const BEARING: PropertyKey[] = ["kits", "providers", "mappings", "pack", "documents"];

export const workflows: Section<Record<string, Workflow>> = {
  key: "workflows",
  schema: z.record(workflowName, Workflow),

  async read({ api }) {
    const held = await api.list("GET /workflows");
    return Object.fromEntries(held.map(({ name, tokens: _, ...workflow }) => [name, workflow]));
  },

  async plan(wanted, { api, prune, earlier, fault }) {
    const held = await api.list("GET /workflows");
    const needs = earlier.filter(({ path: [section = ""], late, last }) => BEARING.includes(section) && !late && !last);
    const steps: Step[] = [];
    for (const [name, workflow] of Object.entries(wanted)) {
      const path = ["workflows", name];
      const current = held.find((stored) => stored.name === name);
      const changed = differing(workflow, current ?? {});
      if (changed.length === 0) continue;
      // Checked now only if no earlier step could change the answer. Saving checks it in any case.
      if (needs.length === 0) {
        const { problems } = await api.call("POST /workflows/:name/check", { params: { name }, body: workflow });
        for (const problem of problems) fault(path, problem);
      }
      const apply = async (): Promise<string> =>
        `${(await api.call("PUT /workflows/:name", { params: { name }, body: workflow })).tokens} tokens`;
      const detail = current ? changed.join(", ") : workflow.title;
      steps.push({
        action: current ? "change" : "add",
        path,
        detail,
        ...changeOf(changed, current, workflow),
        needs,
        apply,
      });
    }
    for (const { name, tokens: _, ...before } of prune
      ? held.filter((stored) => !Object.hasOwn(wanted, stored.name))
      : []) {
      const apply = (): Promise<unknown> => api.send("DELETE /workflows/:name", { params: { name } });
      steps.push({ action: "remove", path: ["workflows", name], before, late: true, apply });
    }
    return steps;
  },
};
