import { z } from "zod";
import type { RuleState } from "#api";
import { Rule } from "#api";
import { defaultRuleFor } from "#approvals";
import { label, MAX_RULE_NAMES } from "#core";
import { differing, same } from "../compare.ts";
import type { Planning, Section, Step } from "../section.ts";

const names = z.array(label).max(MAX_RULE_NAMES).default([]);
const WrittenRule = Rule.extend({ approvers: z.strictObject({ people: names, groups: names }).prefault({}) });

const isSet = ({ name, rule }: RuleState): boolean => !same(rule, defaultRuleFor(name));

async function groupsAfterwards({ api, file, prune }: Planning): Promise<string[]> {
  const written = Object.keys(file.groups ?? {});
  const kept = (await api.list("GET /groups")).filter(({ source }) => source === "scim" || !(prune && file.groups));
  return [...written, ...kept.map(({ name }) => name)];
}

export const rules: Section<Record<string, z.infer<typeof WrittenRule>>> = {
  key: "rules",
  schema: z.record(label, WrittenRule),

  async read({ api, people }) {
    const held = (await api.list("GET /rules")).filter(isSet);
    return Object.fromEntries(
      held.map(({ name, rule }) => [
        name,
        { ...rule, approvers: { ...rule.approvers, people: people.emails(rule.approvers.people) } },
      ]),
    );
  },

  async plan(wanted, context) {
    const { api, people, prune, earlier, fault } = context;
    const [held, groups] = await Promise.all([api.list("GET /rules"), groupsAfterwards(context)]);
    const put = (name: string, rule: Rule) => (): Promise<unknown> =>
      api.call("PUT /rules/:name", { params: { name }, body: rule });
    // Which commands a provider or a kit brings is known only once it is there.
    const mayBring = earlier.filter(
      ({ action, path: [section], last }) =>
        (section === "providers" && action !== "remove") || (section === "kits" && !last),
    );
    const steps: Step[] = [];
    for (const [name, { approvers, ...terms }] of Object.entries(wanted)) {
      const path = ["rules", name];
      const named = (state: RuleState): boolean => state.name === name;
      const current = (held.find(named) ?? (await api.list("GET /rules", { query: { q: name } })).find(named))?.rule;
      if (!current && mayBring.length === 0) fault(path, "there is no command of this name that can need an approval");
      for (const [index, group] of approvers.groups.entries()) {
        if (!groups.includes(group)) fault([...path, "approvers", "groups", index], `there is no group "${group}"`);
      }
      const ids = people.ids(approvers.people, [...path, "approvers", "people"], fault, current?.approvers.people);
      const rule = Rule.parse({ ...terms, approvers: { ...approvers, people: ids } });
      const changed = differing(rule, current ?? defaultRuleFor(name));
      const newGroups = earlier.filter(
        ({ action, path: [section, group] }) =>
          action === "add" && section === "groups" && approvers.groups.includes(String(group)),
      );
      const needs = [...newGroups, ...(current ? [] : mayBring)];
      if (changed.length > 0)
        steps.push({ action: "change", path, detail: changed.join(", "), needs, apply: put(name, rule) });
    }
    for (const { name } of prune ? held.filter((state) => isSet(state) && !Object.hasOwn(wanted, state.name)) : []) {
      steps.push({
        action: "remove",
        path: ["rules", name],
        detail: "back to the default",
        apply: put(name, defaultRuleFor(name)),
      });
    }
    return steps;
  },
};
