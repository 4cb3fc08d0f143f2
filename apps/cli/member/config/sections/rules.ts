import { z } from "zod";
import type { RuleState } from "#api";
import { isSharedRule, providerRuleName, Rule } from "#api";
import { defaultRuleFor } from "#approvals";
import { isPattern, label, MAX_RULE_NAMES } from "#core";
import { differing, same } from "../compare.ts";
import type { People } from "../people.ts";
import type { Planning, Section, Step } from "../section.ts";

const names = z.array(label).max(MAX_RULE_NAMES).default([]);
const WrittenRule = Rule.extend({ approvers: z.strictObject({ people: names, groups: names }).prefault({}) });

/** The stored rules that matter. One that equals the default does only where a pattern could take its place. */
function setAmong(states: RuleState[]): RuleState[] {
  const hasShared = states.some(({ name }) => isSharedRule(name));
  return states.filter(({ name, from, rule }) => from === name && (hasShared || !same(rule, defaultRuleFor(name))));
}

const written = (rule: Rule, people: People): object => ({
  ...rule,
  approvers: { ...rule.approvers, people: people.emails(rule.approvers.people) },
});

export async function groupsAfterwards({ api, file, prune }: Planning): Promise<string[]> {
  const kept = (await api.list("GET /groups")).filter(({ source }) => source === "scim" || !(prune && file.groups));
  return [...Object.keys(file.groups ?? {}), ...kept.map(({ name }) => name)];
}

export const rules: Section<Record<string, z.infer<typeof WrittenRule>>> = {
  key: "rules",
  schema: z.record(label, WrittenRule),

  async read({ api, people }) {
    const held = setAmong(await api.list("GET /rules"));
    return Object.fromEntries(held.map(({ name, rule }) => [name, written(rule, people)]));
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
    const defaults = (await api.list("GET /providers")).map(({ name }) => providerRuleName(name));
    const hasShared = [...Object.keys(wanted), ...held.map(({ name }) => name)].some(isSharedRule);
    const steps: Step[] = [];
    for (const [name, { approvers, ...terms }] of Object.entries(wanted)) {
      const path = ["rules", name];
      const named = (state: RuleState): boolean => state.name === name;
      const state = held.find(named) ?? (await api.list("GET /rules", { query: { q: name } })).find(named);
      const current = state?.rule;
      if (!current && !isPattern(name) && mayBring.length === 0 && !defaults.includes(name))
        fault(path, "there is no provider, and no command that can need an approval, of this name");
      for (const [index, group] of approvers.groups.entries()) {
        if (!groups.includes(group)) fault([...path, "approvers", "groups", index], `there is no group "${group}"`);
      }
      const ids = people.ids(approvers.people, [...path, "approvers", "people"], fault, current?.approvers.people);
      const rule = Rule.parse({ ...terms, approvers: { ...approvers, people: ids } });
      // `selfConfirm` is absent when it is off, and a rule is replaced whole.
      const whole = (one: Rule): Rule => ({ ...one, selfConfirm: one.selfConfirm ?? false });
      const changed = differing(whole(rule), whole(current ?? defaultRuleFor(name)));
      const newGroups = earlier.filter(
        ({ action, path: [section, group] }) =>
          action === "add" && section === "groups" && approvers.groups.includes(String(group)),
      );
      const needs = [...newGroups, ...(current ? [] : mayBring)];
      const isStored = state?.from === name;
      if (changed.length === 0 && (isStored || !hasShared)) continue;
      const sides = { before: current && written(current, people), after: written(rule, people) };
      const detail = changed.join(", ") || "a rule of its own";
      steps.push({
        action: current || !isSharedRule(name) ? "change" : "add",
        path,
        detail,
        ...sides,
        needs,
        apply: put(name, rule),
      });
    }
    for (const { name, rule } of prune ? setAmong(held).filter((state) => !Object.hasOwn(wanted, state.name)) : []) {
      const apply = (): Promise<unknown> => api.send("DELETE /rules/:name", { params: { name } });
      steps.push({
        action: "remove",
        path: ["rules", name],
        detail: "back to the default",
        before: written(rule, people),
        apply,
      });
    }
    return steps;
  },
};
