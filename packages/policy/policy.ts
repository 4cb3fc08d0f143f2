import type { Policy, PolicyRule } from "#api";
import { canonicalJson, type Role } from "#core";

export function policyForRoles(roles: readonly Role[]): Policy {
  const who = roles.map((role) => `'${role}' in member.roles`).join(" || ");
  return { rules: roles.length === 0 ? [] : [{ name: "roles", commands: ["*"], who, access: "allow" }] };
}

/**
 * The rules whose change may allow more. Two CEL expressions cannot be compared, so only two changes count as stricter:
 * adding a rule that allows nothing, and removing one that only allows.
 */
export function loosenedRules(current: Policy, next: Policy): string[] {
  const without = (all: Policy, others: Policy): PolicyRule[] =>
    all.rules.filter((rule) => !others.rules.some((other) => canonicalJson(other) === canonicalJson(rule)));
  const onlyAllows = ({ name, commands, who, access, ...limits }: PolicyRule): boolean =>
    access === "allow" && Object.keys(limits).length === 0;
  const loosened = [
    ...without(next, current).filter(({ access }) => access === "allow"),
    ...without(current, next).filter((rule) => !onlyAllows(rule)),
  ];
  return [...new Set(loosened.map(({ name }) => name))];
}
