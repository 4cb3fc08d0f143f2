import type { Effect, Policy, PolicyRule } from "#api";
import { coverageOf, type Json, MAX_CHECK_MS, type Principal } from "#core";
import { TimeUp, withinTimeLimit } from "#threads";
import { type Bindings, bind, Expression } from "./expression.ts";
import { askedField, longestList } from "./fields.ts";

/** The facts about a member that a policy can use. */
export type Member = Pick<Principal, "memberId" | "kind" | "name" | "email" | "roles" | "groups">;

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

/** An input, and the same with its numbers as expressions see them. */
export interface Case {
  input: Json;
  values?: Json | undefined;
}

export interface Question {
  member: Member;
  target: Target;
  /** A call is allowed only if each of them is. With none, the question is whether the member may see the target. */
  cases: Case[];
  /** The input to mend, if it is denied. */
  mend?: Json | undefined;
  /** Judges every rule and notes those that do not apply, where a call stops at its first denial. */
  isThorough?: boolean | undefined;
}

export interface Ruling {
  steps: Step[];
  /** The places in the policy of the rules that apply. */
  applied: number[];
  mended?: Json | undefined;
}

/** How a member sees a target. It is `filtered` if a rule removes fields or rows from its answers. */
export const SIGHT = { hidden: "h", whole: "w", filtered: "f" } as const;

export const MEMBER_FIELDS = ["id", "kind", "name", "email", "roles", "groups"];
export const COMMAND_FIELDS = ["name", "key", "effect", "provider"];

export const limitsFields = ({ hideFields, onlyFields }: PolicyRule): boolean =>
  Boolean(hideFields?.length || onlyFields);

export const filters = (rule: PolicyRule): boolean => limitsFields(rule) || rule.maxRows !== undefined;

export const sourcesOf = ({ who, require, approvalWhen }: PolicyRule): string[] =>
  [who, require, approvalWhen].filter((source): source is string => Boolean(source));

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

const has = (steps: Step[], outcome: Step["outcome"]): boolean => steps.some((step) => step.outcome === outcome);

/** The input to suggest instead: no hidden fields, lists cut to size, and the rules' `suggest` values. */
function mended(rules: PolicyRule[], input: Json): Json {
  const hidden = rules.flatMap(({ hideFields = [] }) => hideFields);
  const rows = Math.min(...rules.map(({ maxRows = Infinity }) => maxRows));
  const kept = Object.entries(input)
    .filter(([name, value]) => !askedField({ [name]: value }, hidden, true))
    .map(([name, value]) => [name, Array.isArray(value) ? value.slice(0, rows) : value]);
  return Object.assign(Object.fromEntries(kept), ...rules.map(({ suggest }) => suggest));
}

/** Applies one provider's rules. It denies by default, and also when a rule's expression fails or time runs out. */
export class Judge {
  readonly #expressions = new Map<string, Expression>();
  readonly #rules: { rule: PolicyRule; covers(names: string[]): boolean }[];
  #deadline = Infinity;
  /** What is known of this member's `who` expressions: those that read only the member, and those that took too long. */
  #known = new Map<string, boolean | Error>();

  constructor(
    private readonly provider: string,
    { rules }: Policy,
  ) {
    this.#rules = rules.map((rule) => ({ rule, covers: coverageOf(rule.commands) }));
  }

  /** Parses every expression now, so that no call's time is spent on that. */
  prepare(): this {
    for (const source of this.#rules.flatMap(({ rule }) => sourcesOf(rule))) {
      try {
        this.#expression(source);
      } catch {
        // It fails again, and denies, where its rule applies.
      }
    }
    return this;
  }

  get isOutOfTime(): boolean {
    return performance.now() >= this.#deadline;
  }

  rule(question: Question, milliseconds: number): Ruling {
    this.#begin(milliseconds);
    let strictest: Ruling | undefined;
    for (const one of question.cases.length > 0 ? question.cases : [undefined]) {
      const ruling = this.#ruleOn(question, one);
      if (has(ruling.steps, "denies")) {
        const rules = this.#rules.filter((_, at) => ruling.applied.includes(at)).map(({ rule }) => rule);
        return { ...ruling, mended: question.mend && !this.isOutOfTime ? mended(rules, question.mend) : undefined };
      }
      if (!strictest || (has(ruling.steps, "gates") && !has(strictest.steps, "gates"))) strictest = ruling;
    }
    return strictest as Ruling;
  }

  /** One letter of `SIGHT` for each target. Those for which no time is left are hidden. */
  sights(member: Member, targets: Target[], milliseconds: number): string {
    this.#begin(milliseconds);
    let rules = this.#rules.filter(({ rule }) => rule.access || rule.who || filters(rule));
    const sightOf = (target: Target): string => {
      const bindings = this.#bindingsOf(member, target);
      let [isAllowed, isFiltered] = [false, false];
      for (const entry of rules) {
        const { rule, covers } = entry;
        if (!covers(target.names)) continue;
        if (!rule.who || this.#concerns(rule.who, bindings)) {
          if (rule.access === "deny") return SIGHT.hidden;
          isAllowed ||= rule.access === "allow";
          isFiltered ||= filters(rule);
        } else if (this.#known.has(rule.who)) rules = rules.filter((other) => other !== entry);
      }
      return isAllowed ? SIGHT[isFiltered ? "filtered" : "whole"] : SIGHT.hidden;
    };
    const letters = targets.map((target) => {
      try {
        return this.isOutOfTime ? SIGHT.hidden : sightOf(target);
      } catch {
        return SIGHT.hidden;
      }
    });
    return letters.join("");
  }

  /** For each target, the places of the rules that apply, or null if it is denied. Throws if time runs out. */
  applying(member: Member, targets: Target[], milliseconds: number): (number[] | null)[] {
    this.#begin(milliseconds);
    const rulings = targets.map((target) => this.#ruleOn({ member, target, cases: [] }, undefined));
    if (this.isOutOfTime) throw new TimeUp(milliseconds);
    return rulings.map(({ steps, applied }) => (has(steps, "denies") ? null : applied));
  }

  #begin(milliseconds: number): void {
    this.#deadline = performance.now() + milliseconds;
    this.#known = new Map();
  }

  #bindingsOf({ memberId: id, kind, name, email, roles, groups }: Member, target: Target, one?: Case): () => Bindings {
    let bound: Bindings | undefined;
    return () => {
      bound ??= bind({
        member: { id, kind, name, email, roles, groups },
        command: { name: target.names[0], key: target.key, effect: target.effect, provider: this.provider },
        input: one?.values ?? one?.input,
      });
      return bound;
    };
  }

  #ruleOn({ member, target, isThorough }: Question, one: Case | undefined): Ruling {
    const bindings = this.#bindingsOf(member, target, one);
    const steps: Step[] = [];
    const applied: number[] = [];
    let isSettled = false;
    for (const [at, { rule, covers }] of this.#rules.entries()) {
      // After a denial, all that matters is which rules could mend the input or limit its answer.
      if (isSettled && (this.isOutOfTime || !(rule.suggest || filters(rule)))) continue;
      const note = (outcome: Step["outcome"], detail: string): void => {
        if (isThorough || outcome !== "skipped") steps.push({ rule: rule.name, outcome, detail });
        isSettled ||= outcome === "denies" && !isThorough;
      };
      try {
        if (!covers(target.names)) note("skipped", "It is for other commands.");
        else if (rule.who && !this.#concerns(rule.who, bindings)) note("skipped", `This is false: ${rule.who}`);
        else {
          applied.push(at);
          if (rule.access === "allow") note("allows", "It allows this member this command.");
          if (rule.access === "deny") note("denies", rule.message ?? "It denies this member this command.");
          if (limitsOf(rule)) note("limits", `It ${limitsOf(rule)}.`);
          if (one && !isSettled) this.#ruleOnInput(rule, target, one.input, bindings, note);
        }
      } catch (error) {
        const why = error instanceof TimeUp ? `the rules took more than ${MAX_CHECK_MS} ms` : (error as Error).message;
        note("denies", `It could not be worked out, which denies: ${why}.`);
      }
    }
    if (!isSettled && !has(steps, "allows"))
      steps.push({ rule: "default deny", outcome: "denies", detail: "No rule allows it. Ask an admin." });
    return { steps, applied };
  }

  #ruleOnInput(
    rule: PolicyRule,
    { effect }: Target,
    input: Json,
    bindings: () => Bindings,
    note: (outcome: Step["outcome"], detail: string) => void,
  ): void {
    const { hideFields = [], maxRows } = rule;
    const field = hideFields.length > 0 && this.#timed(() => askedField(input, hideFields, effect === "read"));
    if (field) note("denies", `The field ${field} may not be asked for or set.`);
    if (maxRows && this.#timed(() => longestList(input)) > maxRows)
      note("denies", `A list may hold at most ${maxRows} items.`);
    if (rule.require) {
      if (this.#holds(rule.require, bindings)) note("passes", `This is true: ${rule.require}`);
      else note("denies", rule.message ?? `This must be true: ${rule.require}`);
    }
    if (rule.approvalWhen) {
      if (this.#holds(rule.approvalWhen, bindings)) note("gates", `It needs an approval: ${rule.approvalWhen}`);
      else note("passes", `It asks for no approval, as this is false: ${rule.approvalWhen}`);
    }
  }

  #concerns(who: string, bindings: () => Bindings): boolean {
    let answer = this.#known.get(who);
    if (answer === undefined) {
      try {
        answer = this.#holds(who, bindings);
      } catch (error) {
        answer = error as Error;
      }
      if (answer instanceof TimeUp || this.#expression(who).paths.every(([root]) => root === "member"))
        this.#known.set(who, answer);
    }
    if (answer instanceof Error) throw answer;
    return answer;
  }

  #holds(source: string, bindings: () => Bindings): boolean {
    const [expression, bound] = [this.#expression(source), bindings()];
    return this.#timed(() => expression.holds(bound), expression.loops);
  }

  /** Starts work only if there is time left. Interrupting it costs a timer thread, so only a loop is interrupted. */
  #timed<T>(work: () => T, loops = false): T {
    const left = Math.min(this.#deadline - performance.now(), MAX_CHECK_MS);
    if (left <= 0) throw new TimeUp(MAX_CHECK_MS);
    return loops ? withinTimeLimit(work, Math.ceil(left)) : work();
  }

  #expression(source: string): Expression {
    const expression = this.#expressions.get(source) ?? new Expression(source);
    this.#expressions.set(source, expression);
    return expression;
  }
}
