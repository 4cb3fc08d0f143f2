import type { Command } from "#catalog";
import { type Json, MAX_LABEL_CHARS } from "#core";
import { adapterCommand } from "#invoke";
import type { Field } from "./mapping.ts";
import { objectOf, schemaOfField } from "./schemas.ts";
import { commandName, isWritable, requireVisible, type Subject } from "./subject.ts";
import { parseValue, toNative, type Value } from "./values.ts";

export function writeCommandOf(subject: Subject, verb: "create" | "update", over: Command, mapping: Json): Command {
  const { provider, shape, dialect } = subject;
  const writable = shape.fields.filter((field) => isWritable(dialect, field));
  const values = {
    ...objectOf(Object.fromEntries(writable.map((field) => [field.name, schemaOfField(field)]))),
    minProperties: 1,
  };
  const id = { type: "string", minLength: 1, maxLength: MAX_LABEL_CHARS };
  const isNew = verb === "create";
  return adapterCommand({
    name: commandName(provider, verb, shape.name),
    title: `${isNew ? "Create" : "Change"} one ${shape.name} record in ${provider}`,
    description: isNew
      ? `Creates one ${shape.name} record in ${provider}, from values in the shared names.`
      : `Sets fields of one ${shape.name} record in ${provider}, in the shared names. The rest stay as they are.`,
    inputSchema: isNew ? objectOf({ values }, ["values"]) : objectOf({ id, values }, ["id", "values"]),
    outputSchema: objectOf({ id: { type: ["string", "null"] } }, ["id"]),
    over,
    mapping,
    toInput(input) {
      const given = input.values as Json;
      const fields = writable.filter(({ name }) => Object.hasOwn(given, name));
      requireVisible(subject, verb, fields);
      const pairs = fields.map((field): [Field, Value] => [
        field,
        toNative(field, parseValue(field, given[field.name])),
      ]);
      const native = dialect.write(shape, pairs, input.id as string | undefined);
      return withTypedId(over, native, shape.update?.id ?? "id");
    },
    fromOutput({ body }, input) {
      const made = input.id ?? dialect.createdId(shape, body) ?? null;
      return { id: made === null ? null : String(made) };
    },
  });
}

/** Ids are text in canonical commands, and some services take them as numbers. */
function withTypedId({ inputSchema }: Command, input: Json, argument: string): Json {
  const isNumber = /integer|number/.test(String(inputSchema.properties?.[argument]?.type));
  return isNumber && /^\d{1,15}$/.test(String(input[argument]))
    ? { ...input, [argument]: Number(input[argument]) }
    : input;
}
