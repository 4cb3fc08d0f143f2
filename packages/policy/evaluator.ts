import type { Effect, Policy, PolicyRule } from "#api";
import { type Json, type Principal, Refusal } from "#core";
import { type Bindings, bind, Expression } from "./expression.ts";
import { askedField, longestList } from "./fields.ts";

/** The facts about a member that a policy can use. */
export type Member = Pick<Principal, "memberId" | "kind" | "name" | "email" | "roles">;

/** What is asked for: a command, a resource or a prompt. */
export interface Target {
  /** Its current name and its original one, so that renaming a command takes it out of no rule. */
  names: string[];
  key: string;
  effect: Effect;
  /** Turns numbers that were given as text into numbers, before expressions see the input. */
  values?: ((input: Json) => Json) | undefined;
}

export interface Step {
  rule: string;
  outcome: "allows" | "denies" | "limits" | "gates" | "passes" | "skipped";
  detail: string;
}

export interface Verdict {
  steps: Step[];
  denial: Step | undefined;
  /** A rule asks for an approval. */
  gated: boolean;
  /** The rules that apply. */
  rules: PolicyRule[];
}

export const MEMBER_FIELDS = ["id", "kind", "name", "email", "roles"];
export const COMMAND_FIELDS = ["name", "key", "effect", "provider"];

/** Matches a pattern in which `*` is any text. It does not backtrack, because pattern and name are both untrusted. */
function fits(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.length - last.length >= at && name.endsWith(last);
}

export const covers = (patterns: string[], names: string[]): boolean =>
  patterns.some((pattern) => names.some((name) => fits(pattern, name)));

export const limitsFields = ({ hideFields, onlyFields }: PolicyRule): boolean =>
  Boolean(hideFields?.length || onlyFields);

export const filters = (rule: PolicyRule): boolean => limitsFields(rule) || rule.maxRows !== undefined;

/** The first rule with an expression that reads this field of `command`. */
export function ruleReading({ rules }: Policy, field: string): PolicyRule | undefined {
  const reads = (source: string | undefined): boolean =>
    source !== undefined &&
    new Expression(source).paths.some(([root, name = field]) => root === "command" && name === field);
  return rules.find((rule) => [rule.who, rule.require, rule.approvalWhen].some(reads));
}

function limitsOf({ hideFields, onlyFields, maxRows, maxWritesPerHour }: PolicyRule): string {
  return [
    hideFields?.length && `hides ${hideFields.join(", ")}`,
    onlyFields && `returns only ${onlyFields.join(", ")}`,
    maxRows && `allows ${maxRows} rows a call`,
    maxWritesPerHour !== undefined && `allows ${maxWritesPerHour} writes an hour`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** Evaluates one provider's policy. It denies by default, and also when a rule's expression fails. */
export class PolicyEvaluator {
  readonly #expressions = new Map<string, Expression>();
  /** The results of `who` expressions that read only the member, so a list evaluates each only once. */
  readonly #known = new WeakMap<Member, Map<string, boolean | Error>>();

  constructor(
    readonly provider: string,
    private readonly policy: Policy,
  ) {}

  /** Applies every rule to a call. With no input, the verdict says whether the member may see the target. */
  evaluate(member: Member, target: Target, input?: Json): Verdict {
    let bound: Bindings | undefined;
    const bindings = (): Bindings => {
      const { memberId: id, kind, name, email, roles } = member;
      const command = { name: target.names[0], key: target.key, effect: target.effect, provider: this.provider };
      bound ??= bind({
        member: { id, kind, name, email, roles },
        command,
        input: input && (target.values?.(input) ?? input),
      });
      return bound;
    };
    const steps: Step[] = [];
    const rules: PolicyRule[] = [];
    for (const rule of this.policy.rules) {
      const note = (outcome: Step["outcome"], detail: string): void =>
        void steps.push({ rule: rule.name, outcome, detail });
      try {
        if (!covers(rule.commands, target.names)) note("skipped", "It is for other commands.");
        else if (rule.who && !this.#concerns(member, rule.who, bindings)) note("skipped", `This is false: ${rule.who}`);
        else {
          rules.push(rule);
          if (rule.access === "allow") note("allows", "It allows this member this command.");
          if (rule.access === "deny") note("denies", rule.message ?? "It denies this member this command.");
          if (limitsOf(rule)) note("limits", `It ${limitsOf(rule)}.`);
          if (input) this.#evaluateInput(rule, target, input, bindings, note);
        }
      } catch (error) {
        note("denies", `It could not be worked out, which denies: ${(error as Error).message}.`);
      }
    }
    if (!steps.some(({ outcome }) => outcome === "allows")) {
      steps.push({ rule: "default deny", outcome: "denies", detail: "No rule allows it. Ask an admin." });
    }
    const denial = steps.find(({ outcome }) => outcome === "denies");
    return { steps, denial, gated: steps.some(({ outcome }) => outcome === "gates"), rules };
  }

  allows(member: Member, target: Target): boolean {
    return !this.evaluate(member, target).denial;
  }

  /** Whether it is worth asking the service for its resources on this member's behalf. */
  mayAllowResources(member: Member): boolean {
    const patterns = this.policy.rules.flatMap(({ access, commands }) => (access === "allow" ? commands : []));
    const examples = patterns.map(
      (pattern) => (pattern.startsWith("*") ? "resource:" : "") + pattern.replaceAll("*", ""),
    );
    return examples.some(
      (name) => name.startsWith("resource:") && this.allows(member, { names: [name], key: name, effect: "read" }),
    );
  }

  /** Gives the verdict on a call that is allowed, and refuses one that is denied. */
  admit(member: Member, target: Target, input?: Json): Verdict {
    const verdict = this.evaluate(member, target, input);
    if (!verdict.denial) return verdict;
    const { rule, detail } = verdict.denial;
    const suggested = input && this.#suggestInput(verdict.rules, input);
    const passes = suggested && !this.evaluate(member, target, suggested).denial;
    throw new Refusal("policy_denied", `Nothing ran: the rule "${rule}" of ${this.provider} refuses this. ${detail}`, {
      rule,
      ...(passes && { suggestedInput: suggested }),
    });
  }

  /** The input to suggest instead: no hidden fields, lists cut to size, and the rules' `suggest` values. */
  #suggestInput(rules: PolicyRule[], input: Json): Json {
    const hidden = rules.flatMap(({ hideFields = [] }) => hideFields);
    const rows = Math.min(...rules.map(({ maxRows = Infinity }) => maxRows));
    const kept = Object.entries(input)
      .filter(([name, value]) => !askedField({ [name]: value }, hidden, true))
      .map(([name, value]) => [name, Array.isArray(value) ? value.slice(0, rows) : value]);
    return Object.assign(Object.fromEntries(kept), ...rules.map(({ suggest }) => suggest));
  }

  #evaluateInput(
    rule: PolicyRule,
    { effect }: Target,
    input: Json,
    bindings: () => Bindings,
    note: (outcome: Step["outcome"], detail: string) => void,
  ): void {
    const field = askedField(input, rule.hideFields ?? [], effect === "read");
    if (field) note("denies", `The field ${field} may not be asked for or set.`);
    if (rule.maxRows && longestList(input) > rule.maxRows)
      note("denies", `A list may hold at most ${rule.maxRows} items.`);
    if (rule.require) {
      if (this.#expression(rule.require).holds(bindings())) note("passes", `This is true: ${rule.require}`);
      else note("denies", rule.message ?? `This must be true: ${rule.require}`);
    }
    if (rule.approvalWhen) {
      if (this.#expression(rule.approvalWhen).holds(bindings()))
        note("gates", `It needs an approval: ${rule.approvalWhen}`);
      else note("passes", `It asks for no approval, as this is false: ${rule.approvalWhen}`);
    }
  }

  #concerns(member: Member, who: string, bindings: () => Bindings): boolean {
    const expression = this.#expression(who);
    const known = this.#known.get(member) ?? new Map<string, boolean | Error>();
    this.#known.set(member, known);
    let answer = known.get(who);
    try {
      answer ??= expression.holds(bindings());
    } catch (error) {
      // A rule that fails, perhaps by taking too long, is not tried again for each command of a list.
      answer = error as Error;
    }
    if (answer instanceof Error || expression.paths.every(([root]) => root === "member")) known.set(who, answer);
    if (answer instanceof Error) throw answer;
    return answer;
  }

  #expression(source: string): Expression {
    const expression = this.#expressions.get(source) ?? new Expression(source);
    this.#expressions.set(source, expression);
    return expression;
  }
}
