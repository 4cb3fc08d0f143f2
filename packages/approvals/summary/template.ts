// An admin's template is words with fields in braces: `Pay {amount} to {payee.name}`.
import { isRecord, type Json, MAX_SUMMARY_TEMPLATE_FIELDS } from "#core";
import type { ArgumentWriter } from "./arguments.ts";
import { escaped } from "./escape.ts";
import { declaredNames, type Field, itemOf, propertyOf, wholeInput } from "./field.ts";
import { isSecretField } from "./withheld.ts";

const PLACEHOLDER = /\{([^{}]*)\}/g;
const POSITION = /^\d+$/;

const stepsOf = (name: string): string[] => name.trim().split(".");
const namesIn = (template: string): string[] => [...template.matchAll(PLACEHOLDER)].map(([, name]) => name as string);

const isList = ({ schemas }: Field): boolean =>
  schemas.some(({ type, items }) => items || [type].flat().includes("array"));

/** An object whose schema lists no fields, or takes others, may have any. */
const isOpen = (field: Field): boolean =>
  field.schemas.some(({ additionalProperties: others }) => others === true || isRecord(others)) ||
  (declaredNames(field).length === 0 &&
    field.schemas.every(
      ({ type = "object", additionalProperties: others }) => [type].flat().includes("object") && others !== false,
    ));

function problemAt(field: Field, [step, ...rest]: string[], name: string): string | undefined {
  if (isSecretField(field)) return `{${name}} is a secret, which no summary shows.`;
  if (step === undefined) return undefined;
  if (isList(field) && POSITION.test(step)) return problemAt(itemOf(field, 0), rest, name);
  const holder = isList(field) ? itemOf(field, 0) : field;
  const names = declaredNames(holder);
  // A declared name may have a dot of its own.
  const whole = [step, ...rest].join(".");
  if (names.includes(whole)) return problemAt(propertyOf(holder, whole), [], name);
  if (step && (names.includes(step) || isOpen(holder))) return problemAt(propertyOf(holder, step), rest, name);
  const choices = names.length > 0 ? ` It has ${names.slice(0, 30).map(escaped).join(", ")}.` : "";
  return `{${name}} is not in the command's input: ${holder.path.join(".") || "the input"} has no "${step}".${choices}`;
}

/** Why a template cannot serve a command with this input schema, if it cannot. */
export function templateProblem(template: string, schema: Json): string | undefined {
  const words = template.replace(PLACEHOLDER, "");
  const names = namesIn(template);
  if (escaped(template) !== template || words.includes('"'))
    return "Use one line, with no quotation marks, backticks or invisible characters. Text values get their own quotation marks.";
  if (/[{}]/.test(words)) return "A brace has no partner. Write a field as {name}.";
  if (names.length === 0 || names.length > MAX_SUMMARY_TEMPLATE_FIELDS)
    return `Name from 1 to ${MAX_SUMMARY_TEMPLATE_FIELDS} fields of the input, each as {name}.`;
  if (/\}[\d.,]*\{/.test(template))
    return "Put a space or a word between two fields, or two numbers would read as one.";
  return names.map((name) => problemAt(wholeInput(schema, {}), stepsOf(name), name)).find(Boolean);
}

function valueAt(writer: ArgumentWriter, field: Field, steps: string[], depth = 0): string | undefined {
  const [step, ...rest] = steps;
  const { value } = field;
  if (value === undefined) return undefined;
  if (step === undefined || isSecretField(field)) return writer.value(field, depth);
  if (Array.isArray(value)) {
    if (POSITION.test(step)) return valueAt(writer, itemOf(field, Number(step)), rest, depth);
    return writer.list(value.length, (at) => valueAt(writer, itemOf(field, at), steps, depth + 1) ?? "(none)", depth);
  }
  const whole = propertyOf(field, steps.join("."));
  return whole.value === undefined ? valueAt(writer, propertyOf(field, step), rest, depth) : writer.value(whole, depth);
}

/** The filled template, and the number of arguments that it leaves out. Undefined if the input has none of its fields. */
export function fillTemplate(template: string, input: Field, writer: ArgumentWriter): string | undefined {
  const names = namesIn(template);
  const values = new Map(names.map((name) => [name, valueAt(writer, input, stepsOf(name))]));
  if ([...values.values()].every((value) => value === undefined)) return undefined;
  const named = names.flatMap((name) => [name.trim(), stepsOf(name)[0]]);
  const others = Object.keys(input.value as Json).filter((key) => !named.includes(key)).length;
  const line = template.replace(PLACEHOLDER, (_, name: string) => values.get(name) ?? "(none)");
  return others > 0 ? `${line}, +${others} more` : line;
}
