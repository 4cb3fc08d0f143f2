import { isRecord, type Json, listOf, type Principal, Refusal } from "#core";
import { type CommandAccess, outputOf } from "#invoke";
import { expressionsIn } from "#policy";
import { OPERATORS, type Operator, operatorsOf, parseCondition } from "./conditions.ts";
import { type DescribedField, type Description, descriptionOf } from "./describe.ts";
import type { Field, Verb } from "./mapping.ts";
import { canonicalCommands, commandName, fieldNamed, type Subject } from "./subject.ts";
import { parseValue } from "./values.ts";

export interface CanonicalProblem {
  rule: string;
  message: string;
  /** Inside the command's input, as in `where[0].field`. */
  path: string;
  suggestion: string;
}

/** One place where an input names a field. */
interface Use {
  name: unknown;
  path: string;
  op?: { given: unknown; path: string };
  value?: { given: unknown; path: string };
}

const isExpression = (value: unknown): boolean => typeof value === "string" && value.startsWith("=");

function usesIn({ shape }: Subject, verb: Verb, { fields, where, values }: Json): Use[] {
  if (verb !== "find") {
    if (!isRecord(values)) return [{ name: values, path: "values" }];
    return Object.entries(values).map(([name, given]) => {
      const path = `values.${name}`;
      return { name, path, value: { given, path } };
    });
  }
  const conditions = listOf(where).map((one, index): Use => {
    const path = `where[${index}]`;
    if (!isRecord(one)) return { name: one, path };
    const [op, value] = ["op", "value"].map((key) => ({ given: one[key], path: `${path}.${key}` }));
    return { name: one.field, path: `${path}.field`, op, value };
  });
  return [
    { name: fields, path: "fields" },
    { name: where, path: "where" },
    ...(fields ? [] : shape.fields.map(({ name }) => ({ name, path: "fields" }))),
    ...listOf(fields).map((name, index) => ({ name, path: `fields[${index}]` })),
    ...conditions,
  ];
}

/** Policy may allow an object and not the ones that it refers to. */
function unlessDenied(error: unknown): undefined {
  if (!(error instanceof Refusal && error.code === "policy_denied")) throw error;
  return undefined;
}

/** Asks the service about each object once, as the author. */
class Describer {
  readonly #asked = new Map<string, Promise<Description | undefined>>();

  constructor(
    private readonly commands: CommandAccess,
    private readonly by: Principal,
    private readonly subject: Subject,
  ) {}

  /** A field that is reached through a relation must also be readable on the related object. */
  async field({ name, source }: Field): Promise<DescribedField> {
    const own = (await this.#describe(this.subject.shape.name)) ?? descriptionOf(this.subject);
    const field = own.fields.find((one) => one.name === name) as DescribedField;
    const [object = "", inner] = name.split(".");
    const related = inner && source.includes(".") ? await this.#describe(object).catch(unlessDenied) : undefined;
    if (!related?.complete) return field;
    const there = related.fields.find((one) => one.source === source.slice(source.indexOf(".") + 1));
    if (!there) return { ...field, readable: field.readable && source.split(".").length > 2 };
    return { ...field, readable: field.readable && (there.readable || Boolean(there.hiddenBy)), values: there.values };
  }

  #describe(object: string): Promise<Description | undefined> {
    const { catalog, invoker } = this.commands;
    const name = commandName(this.subject.provider, "describe", object);
    const ask = async (): Promise<Description | undefined> => {
      const command = await catalog.command(this.by, name);
      if (!command || !canonicalCommands.has(command)) return undefined;
      return outputOf(await invoker.invoke(this.by, name, {}, { effect: "read" })) as Description;
    };
    if (!this.#asked.has(object)) this.#asked.set(object, ask());
    return this.#asked.get(object) as Promise<Description | undefined>;
  }
}

type Fault = Omit<CanonicalProblem, "suggestion">;

function accessFault(verb: Verb, { path }: Use, field: DescribedField): Fault | undefined {
  const why = field.hiddenBy ? `the rule "${field.hiddenBy}" hides it` : "the service or its policy does not allow you";
  if (verb === "find") {
    const fix = path === "fields" ? "Name the fields that you need." : "Leave it out.";
    return field.readable
      ? undefined
      : { rule: "field-readable", path, message: `You may not read ${field.name}: ${why}. ${fix}` };
  }
  if (verb === "create" ? field.creatable : field.updatable) return undefined;
  return { rule: "field-writable", path, message: `You may not set ${field.name}: ${why}. Leave it out.` };
}

function valueFault({ op, value }: Use, field: Field, { values }: DescribedField): Fault | undefined {
  if (!value || (op && !OPERATORS.includes(op.given as Operator))) return undefined;
  if (op && !operatorsOf(field).includes(op.given as Operator))
    return { rule: "field-operator", path: op.path, message: `${field.name} takes ${operatorsOf(field).join(", ")}.` };
  const { given, path } = value;
  const literals = [given].flat().filter((one) => expressionsIn(one).length === 0);
  if (literals.length === 0) return undefined;
  try {
    if (op) parseCondition(field, op.given as Operator, Array.isArray(given) ? literals : given);
    else parseValue(field, given);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { rule: "field-type", path, message: error.message.replace("Invalid input. ", "") };
  }
  if (!values || (op && !["eq", "ne", "in"].includes(op.given as string))) return undefined;
  const stray = literals.find((one) => one !== null && !values.includes(one));
  if (stray === undefined) return undefined;
  const choices = JSON.stringify(values.slice(0, 50));
  return {
    rule: "picklist",
    path,
    message: `${JSON.stringify(stray)} is not a value of ${field.name}, which takes ${choices}.`,
  };
}

/** What is wrong with a motion's call of a canonical command, beyond its schema. `input` still holds its expressions. */
export async function checkCanonicalCall(
  commands: CommandAccess,
  by: Principal,
  name: string,
  input: Json,
): Promise<CanonicalProblem[]> {
  const command = await commands.catalog.command(by, name);
  const { subject, verb } = (command && canonicalCommands.get(command)) ?? {};
  if (!subject || !verb || verb === "describe") return [];
  const describer = new Describer(commands, by, subject);
  const faultOf = async (use: Use): Promise<Fault | undefined> => {
    const chosen = isExpression(use.name) ? use : isExpression(use.op?.given) && use.op;
    if (chosen) {
      const message = "An expression may give a value, but may not choose a field or an operator. Write those out.";
      return { rule: "fixed-fields", path: chosen.path, message };
    }
    // The command's schema refuses any other name.
    const field = fieldNamed(subject.shape, use.name);
    if (!field) return undefined;
    const described = await describer.field(field);
    return accessFault(verb, use, described) ?? valueFault(use, field, described);
  };
  const plain = `countersign describe ${name}`;
  try {
    const faults = await Promise.all(usesIn(subject, verb, input).map(faultOf));
    const described = `countersign run ${commandName(subject.provider, "describe", subject.shape.name)}`;
    const suggestion = subject.verbs.describe?.allowed ? described : plain;
    return faults.flatMap((fault) => (fault ? { ...fault, suggestion } : []));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `Its fields cannot be checked, since ${subject.provider} did not describe them. ${error.message}`;
    return [{ rule: "describe", path: "", message, suggestion: plain }];
  }
}
