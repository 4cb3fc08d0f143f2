import { z } from "zod";
import { label, MAX_RULE_NAMES } from "#core";
import { same } from "../compare.ts";
import type { Section, Step } from "../section.ts";

export const groups: Section<Record<string, string[]>> = {
  key: "groups",
  schema: z.record(label, z.array(label).max(MAX_RULE_NAMES)),

  async read({ api, people }) {
    const held = await api.list("GET /groups");
    return Object.fromEntries(held.map(({ name, members }) => [name, people.emails(members)]));
  },

  async plan(wanted, { api, people, prune, fault }) {
    const held = await api.list("GET /groups");
    const steps: Step[] = [];
    for (const [name, emails] of Object.entries(wanted)) {
      const path = ["groups", name];
      const members = people.ids(emails, path, fault);
      const current = held.find((group) => group.name === name);
      if (same(members, current?.members.toSorted())) continue;
      const apply = (): Promise<unknown> => api.call("PUT /groups/:name", { params: { name }, body: { members } });
      steps.push({ action: current ? "change" : "add", path, detail: people.emails(members).join(", "), apply });
    }
    for (const { name } of prune ? held.filter((group) => !Object.hasOwn(wanted, group.name)) : []) {
      steps.push({
        action: "remove",
        path: ["groups", name],
        late: true,
        apply: () => api.send("DELETE /groups/:name", { params: { name } }),
      });
    }
    return steps;
  },
};
