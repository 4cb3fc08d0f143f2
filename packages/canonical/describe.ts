import { z } from "zod";
import type { Command, ObjectSchema } from "#catalog";
import type { Json } from "#core";
import { adapterCommand } from "#invoke";
import { operatorsOf } from "./conditions.ts";
import type { Dialect, NativeField } from "./dialects/dialect.ts";
import type { Field, Shape } from "./mapping.ts";
import { objectOf } from "./schemas.ts";
import { commandName, isWritable, ruleHiding, type Subject } from "./subject.ts";
import { toCanonical } from "./values.ts";

const DescribedField = z.object({
  name: z.string().nullable().describe("Its shared name. Null until an admin maps it."),
  source: z.string(),
  label: z.string().nullable(),
  type: z.string().nullable(),
  custom: z.boolean(),
  operators: z.array(z.string()).optional(),
  values: z.array(z.unknown()).optional().describe("Its picklist."),
  readable: z.boolean(),
  creatable: z.boolean(),
  updatable: z.boolean(),
  hiddenBy: z.string().optional().describe("The rule of policy that keeps it from you."),
});
export type DescribedField = z.infer<typeof DescribedField>;

const Description = z.object({
  object: z.string(),
  source: z.string(),
  complete: z.boolean().describe("False when the service's own list of fields could not be read whole."),
  fields: z.array(DescribedField),
});
export type Description = z.infer<typeof Description>;

const Listing = z.object({
  objects: z.array(
    z.object({ name: z.string().nullable(), source: z.string(), label: z.string().nullable(), custom: z.boolean() }),
  ),
  complete: z.boolean(),
});

function schemaOf(schema: z.ZodType): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema);
  return rest as ObjectSchema;
}

/** A field as this member may use it: what the service allows the account, less what policy and roles forbid. */
function underPolicy(subject: Subject, native: NativeField, field?: Field): DescribedField {
  const { source, label, type, custom } = native;
  const hiddenBy = ruleHiding(subject, "find", source);
  const maySet = (verb: "create" | "update"): boolean =>
    Boolean(subject.verbs[verb]?.allowed) &&
    (!field || isWritable(subject.dialect, field)) &&
    !ruleHiding(subject, verb, source);
  const values = hiddenBy ? undefined : native.values?.map((value) => (field ? toCanonical(field, value) : value));
  return {
    ...{ name: field?.name ?? null, source, label, type: field?.type ?? type, custom },
    ...(field && { operators: operatorsOf(field) }),
    ...(values && { values }),
    readable: native.readable && !hiddenBy && Boolean(subject.verbs.find?.allowed),
    creatable: native.creatable && maySet("create"),
    updatable: native.updatable && maySet("update"),
    ...(hiddenBy && { hiddenBy }),
  };
}

/** With no answer from the service, the mapping and policy are all that is known. */
export function descriptionOf(subject: Subject, output?: Json): Description {
  const { shape, dialect } = subject;
  const natives = output && dialect.fieldsIn(shape, output.body);
  // Policy filters this answer too, and a rule that hides `name` takes the name out of each field's entry.
  const isFiltered =
    subject.verbs.describe?.rules.some(({ onlyFields }) => onlyFields) || natives?.some(({ source }) => !source);
  const complete = Boolean(natives) && !output?.truncated && !isFiltered;
  const known = isFiltered ? [] : (natives ?? []);
  const mapped = shape.fields.map((field) => {
    const { source, values } = field;
    const through = known.find(({ relation }) => relation && source.startsWith(`${relation}.`));
    const [readable, writable] = [through?.readable ?? !complete, through?.updatable ?? !complete];
    const assumed = {
      source,
      label: null,
      type: null,
      custom: false,
      readable,
      creatable: writable,
      updatable: writable,
    };
    const native = known.find((one) => one.source === source) ?? {
      ...assumed,
      values: values && Object.values(values),
    };
    // If policy cut lists short, a picklist may be incomplete, so it is left out.
    return underPolicy(subject, output?.truncated ? { ...native, values: undefined } : native, field);
  });
  const others = known.filter(({ source }) => !shape.fields.some((field) => field.source === source));
  const fields = [...mapped, ...others.map((native) => underPolicy(subject, native))];
  return { object: shape.name, source: shape.source, complete, fields };
}

export function describeCommand(subject: Subject, over: Command, mapping: Json): Command {
  const { provider, shape, dialect } = subject;
  return adapterCommand({
    name: commandName(provider, "describe", shape.name),
    title: `Describe ${shape.name} in ${provider}`,
    description: `Asks ${provider} for the fields of ${shape.name}: custom ones, picklist values, and which you may read and write.`,
    inputSchema: objectOf({}),
    outputSchema: schemaOf(Description),
    over,
    mapping,
    toInput: () => dialect.describe(shape),
    fromOutput: (output) => descriptionOf(subject, output),
  });
}

export const listingName = (provider: string): string => `${provider}_describe_objects`;

export function listingCommand(
  provider: string,
  listing: NonNullable<Dialect["listing"]>,
  shapes: Shape[],
  over: Command,
): Command {
  const names = new Map(shapes.map(({ source, name }) => [source, name]));
  return adapterCommand({
    name: listingName(provider),
    title: `List the objects of ${provider}`,
    description: `Asks ${provider} for its mapped objects and its custom ones. One with no shared name has yet to be mapped by an admin.`,
    inputSchema: objectOf({}),
    outputSchema: schemaOf(Listing),
    over,
    mapping: Object.fromEntries(names),
    toInput: () => listing.input,
    fromOutput: ({ body, next, truncated, incomplete }) => ({
      objects: listing
        .objectsIn(body)
        .map((object) => ({ name: names.get(object.source) ?? null, ...object }))
        .filter(({ name, custom }) => name || custom),
      complete: !next && !truncated && !incomplete,
    }),
  });
}
