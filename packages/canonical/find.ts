import type { Command } from "#catalog";
import { DEFAULT_FIND_RECORDS, type Json, MAX_FIND_CONDITIONS, MAX_FIND_RECORDS, MAX_URL_CHARS, Refusal } from "#core";
import { adapterCommand } from "#invoke";
import { type Condition, meets, OPERATORS, type Operator, parseCondition } from "./conditions.ts";
import type { Query } from "./dialects/dialect.ts";
import type { Field } from "./mapping.ts";
import { nested, recordsAt, valueAt } from "./paths.ts";
import { objectOf, schemaOfRecord } from "./schemas.ts";
import { commandName, fieldNamed, requireVisible, ruleHiding, type Subject } from "./subject.ts";
import { toCanonical, toNative } from "./values.ts";

interface Asked {
  fields?: string[];
  where?: { field: string; op: Operator; value: unknown }[];
  limit?: number;
  cursor?: string;
}

/** A service stores a web address as typed, so it can only narrow a search by domain. We match exactly afterwards. */
function forService(condition: Condition): Condition[] {
  const { field, op, value } = condition;
  if (field.type === "domain") {
    if (op !== "eq" || typeof value !== "string") return [];
    return [{ field, op: "contains", value: value.replace(/^.*xn--[^.]*/, "") }];
  }
  return [
    op === "in"
      ? { field, op, value: value.map((one) => toNative(field, one)) }
      : { field, op, value: toNative(field, value) },
  ];
}

/** `ours` are all the conditions, applied here to each page: a service may drop one that it does not know. */
function planOf(subject: Subject, asked: Asked): { shown: Field[]; ours: Condition[]; query: Query } {
  const { shape } = subject;
  const named = (name: string): Field => fieldNamed(shape, name) as Field;
  const shown = asked.fields?.map(named) ?? shape.fields.filter(({ source }) => !ruleHiding(subject, "find", source));
  const where = (asked.where ?? []).map(({ field, op, value }) => parseCondition(named(field), op, value));
  requireVisible(subject, "find", [...(shown.length > 0 ? shown : shape.fields), ...where.map(({ field }) => field)]);
  const fields = [...shown, ...where.map(({ field }) => field)];
  const { limit = DEFAULT_FIND_RECORDS, cursor } = asked;
  return { shown, ours: where, query: { fields, where: where.flatMap(forService), limit, cursor } };
}

function answer(subject: Subject, output: Json, input: Json): Json {
  const { provider, shape, dialect } = subject;
  const { shown, ours, query } = planOf(subject, input);
  const page = recordsAt(output.body, dialect.recordsPath(shape));
  if (!page)
    throw new Refusal("upstream_failed", `${provider} gave no list of records where its mapping expects one.`, {
      result: { status: output.status },
    });
  const read = (record: Json, field: Field): unknown => toCanonical(field, valueAt(record, field.source));
  const holds = (condition: Condition, actual: unknown): boolean =>
    meets(condition, dialect.asAsked?.(condition, actual) ?? actual);
  const records = page
    .filter((record) => ours.every((condition) => holds(condition, read(record, condition.field))))
    .map((record) => nested(shown.map((field) => [field.name, read(record, field)])));
  if (output.truncated) return { records, truncated: output.truncated };
  const cursor = dialect.nextCursor(shape, query, output, page);
  if (cursor === undefined) return { records };
  return cursor === null ? { records, incomplete: true } : { records, next: { ...input, cursor } };
}

export function findCommand(subject: Subject, over: Command, mapping: Json): Command {
  const { provider, shape, dialect } = subject;
  const field = { type: "string", enum: shape.fields.map(({ name }) => name) };
  const value = { description: "Of the field's type. A list for in. Null with eq or ne asks whether it is empty." };
  const condition = objectOf({ field, op: { type: "string", enum: [...OPERATORS] }, value }, ["field", "op", "value"]);
  const limit = { type: "integer", minimum: 1, maximum: MAX_FIND_RECORDS, default: DEFAULT_FIND_RECORDS };
  return adapterCommand({
    name: commandName(provider, "find", shape.name),
    title: `Find ${shape.name} records in ${provider}`,
    description: `Lists a page of ${provider}'s ${shape.name} records, in the shared names. While the result has next, call again with that as the input.`,
    inputSchema: objectOf({
      fields: { type: "array", items: field, minItems: 1, uniqueItems: true, description: "By default, all." },
      where: { type: "array", items: condition, maxItems: MAX_FIND_CONDITIONS, description: "Each must hold." },
      ...(dialect.queries && { limit: { ...limit, description: "The records in a page." } }),
      cursor: { type: "string", maxLength: MAX_URL_CHARS },
    }),
    outputSchema: objectOf(
      {
        records: { type: "array", items: schemaOfRecord(shape.fields) },
        next: { type: "object", description: "The input for the next page." },
        truncated: { type: "object", description: "Policy cut the page short." },
        incomplete: { type: "boolean", description: "There are more, which cannot be asked for." },
      },
      ["records"],
    ),
    over,
    mapping,
    toInput: (input) => dialect.find(shape, planOf(subject, input).query),
    fromOutput: (output, input) => answer(subject, output, input),
  });
}
