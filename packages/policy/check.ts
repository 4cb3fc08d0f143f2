import type { Policy, PolicyRule } from "#api";
import { coverageOf, oneLine, Refusal } from "#core";
import { inThread, TaskFailed, withinTimeLimit } from "#threads";
import { bind, Expression } from "./expression.ts";
import { COMMAND_FIELDS, MEMBER_FIELDS } from "./judge.ts";

/** A command or prompt that a rule could be about. `fields` is null when its input may hold any. */
export interface GovernedCommand {
  names: string[];
  fields: string[] | null;
}

const SOMEONE = bind({
  member: { id: "", kind: "person", name: "", email: "", roles: ["author"], groups: [] },
  command: { name: "", key: "", effect: "read", provider: "" },
});

function checkExpression(source: string, inputFields: string[] | null | undefined): void {
  const known = new Map([
    ["member", MEMBER_FIELDS],
    ["command", COMMAND_FIELDS],
    ...(inputFields === undefined ? [] : [["input", inputFields] as const]),
  ]);
  const expression = new Expression(source);
  for (const [root = "", field] of expression.paths) {
    const fields = known.get(root);
    if (fields === undefined) throw new Error(`there is no ${root} here, only ${[...known.keys()].join(", ")}`);
    if (field && fields && !fields.includes(field)) {
      throw new Error(`${root} has no field ${field}; it has ${fields.slice(0, 30).join(", ") || "none"}`);
    }
  }
  if (!expression.paths.some(([root]) => root === "input")) withinTimeLimit(() => expression.holds(SOMEONE));
}

function problemOf(rule: PolicyRule, all: GovernedCommand[]): string | undefined {
  const { name: _name, commands, who, message: _message, suggest: _suggest, ...says } = rule;
  if (Object.keys(says).length === 0) return "it neither allows, denies nor limits anything; add access: allow";
  const names = all.map((command) => command.names);
  const idle = commands.find(
    (pattern) => !/^(\*$|resource:)/.test(pattern) && all.length > 0 && !names.some(coverageOf([pattern])),
  );
  if (idle) return `commands: ${idle} matches nothing of this provider`;
  const covers = coverageOf(commands);
  const covered = all.filter((command) => covers(command.names));
  const anyField = covered.length === 0 || covered.some(({ fields }) => !fields);
  const fields = anyField ? null : [...new Set(covered.flatMap(({ fields }) => fields ?? []))];
  for (const [part, source] of Object.entries({ who, require: rule.require, approvalWhen: rule.approvalWhen })) {
    try {
      if (source) checkExpression(source, part === "who" ? undefined : fields);
    } catch (error) {
      return `${part}: ${oneLine((error as Error).message).slice(0, 400)}`;
    }
  }
  return undefined;
}

type Fault = { rule: string; problem: string };

export function faultOf({ rules }: Policy, all: GovernedCommand[]): Fault | null {
  for (const rule of rules) {
    const problem = problemOf(rule, all);
    if (problem) return { rule: rule.name, problem };
  }
  return null;
}

function refuse(fault: Fault | null): void {
  if (fault) throw new Refusal("invalid_input", `The rule "${fault.rule}": ${fault.problem}.`, { rule: fault.rule });
}

/** Refuses a policy with a rule that could not do what its writer meant. A replica uses `checkPolicyOf`. */
export const checkPolicy = (policy: Policy, all: GovernedCommand[]): void => refuse(faultOf(policy, all));

/** `checkPolicy` in a thread. */
export async function checkPolicyOf(tenantId: string, policy: Policy, all: GovernedCommand[]): Promise<void> {
  const fault = await inThread<Fault | null>(tenantId, ["policy", "check"], { policy, all }).catch((error: unknown) => {
    if (!(error instanceof TaskFailed)) throw error;
    throw new Refusal("invalid_input", `The rules could not be checked: ${error.message}.`);
  });
  refuse(fault);
}
