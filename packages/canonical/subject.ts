import type { PolicyRule } from "#api";
import type { Command } from "#catalog";
import { Refusal } from "#core";
import { filterResult } from "#policy";
import type { Dialect } from "./dialects/dialect.ts";
import type { Field, Shape, Verb } from "./mapping.ts";
import { nested, valueAt } from "./paths.ts";

/** The command behind one verb, and how policy treats a member's calls of it. */
export interface Backing {
  over: Command;
  allowed: boolean;
  /** The rules that apply and that limit fields. */
  rules: PolicyRule[];
}

/** One mapped object, as seen by the members whom policy treats alike. */
export interface Subject {
  provider: string;
  dialect: Dialect;
  shape: Shape;
  verbs: Partial<Record<Verb, Backing>>;
}

export const commandName = (provider: string, verb: Verb, object: string): string => `${provider}_${verb}_${object}`;

/** Salesforce and ServiceNow do not write through a relation. */
export const isWritable = ({ queries }: Dialect, { name, source, readOnly }: Field): boolean =>
  name !== "id" && !readOnly && !(queries && source.includes("."));

/** The rule that keeps a field from these members, found by putting a record through policy's own filter. */
export function ruleHiding({ dialect, shape, verbs }: Subject, verb: Verb, source: string): string | undefined {
  const path = [verb === "find" && dialect.recordsPath(shape), source].filter(Boolean).join(".");
  return verbs[verb]?.rules.find((rule) => {
    // `onlyFields` limits what comes back, not what is set.
    const applied = verb === "find" ? rule : { ...rule, onlyFields: undefined };
    const { structuredContent } = filterResult([applied], { structuredContent: nested([[path, true]]) });
    return valueAt(structuredContent, path) === undefined;
  })?.name;
}

/** Refuses a field that policy hides. Otherwise it would be removed from the answer and look empty. */
export function requireVisible(subject: Subject, verb: Verb, fields: Field[]): void {
  for (const { name, source } of fields) {
    const rule = ruleHiding(subject, verb, source);
    if (rule)
      throw new Refusal("policy_denied", `Nothing ran: the rule "${rule}" of ${subject.provider} hides ${name}.`, {
        rule,
      });
  }
}

export const fieldNamed = ({ fields }: Shape, name: unknown): Field | undefined =>
  fields.find((field) => field.name === name);

/** Leads from a canonical command to its object and verb, for the checks of a motion. */
export const canonicalCommands: WeakMap<Command, { subject: Subject; verb: Verb }> = new WeakMap();
