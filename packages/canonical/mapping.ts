import { z } from "zod";
import { label, MAX_MAPPED_FIELDS, MAX_MAPPED_OBJECTS, MAX_URL_CHARS, prose } from "#core";

export const PRESETS = ["salesforce", "servicenow"] as const;
export const VERBS = ["find", "create", "update", "describe"] as const;
export type Verb = (typeof VERBS)[number];

const isPlain = (path: string): boolean => !path.split(".").some((part) => part in Object.prototype);

const objectName = z.string().regex(/^[a-z][a-z0-9_]{0,29}$/, "use up to 30 lower-case letters, digits and _");
const fieldName = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}(\.[a-z][a-z0-9_]{0,39}){0,2}$/, "use lower-case words, as in account.domain")
  .refine(isPlain, "is reserved");
// These are written into queries as they are.
const source = z
  .string()
  .max(200)
  .regex(/^[\w-]+(\.[\w-]+){0,5}$/, "must be the service's own name, with a dot for each step, as in Account.Website")
  .refine(isPlain, "is reserved");

const Field = z.strictObject({
  source,
  type: z.enum(["string", "number", "boolean", "date", "datetime", "domain"]).optional().describe("string by default."),
  readOnly: z.boolean().optional(),
  values: z.record(label, label).optional().describe("Shared names for the service's own codes."),
});

const Operation = z.strictObject({
  operation: prose(MAX_URL_CHARS).min(1).describe("Its operationId, or its command's name."),
  with: z
    .record(label, z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe("Arguments that never change."),
});

const Rest = {
  find: Operation.extend({
    records: source.optional().describe("Where the list is in the answer. By default the answer is the list."),
    paging: z.array(label).max(5).optional().describe("The arguments that turn a page: cursor, page and offset."),
    filters: z
      .record(label, label)
      .optional()
      .describe('A condition, such as "due lte", to the argument that takes it.'),
  }),
  create: Operation.extend({ id: source.optional().describe("Where the new id is in the answer.") }),
  update: Operation.extend({ id: label.optional().describe("The argument that takes the id.") }),
  describe: Operation.extend({
    fields: source.optional().describe("Where the list of fields is in the answer."),
    keys: z
      .partialRecord(z.enum(["name", "label", "type", "values", "readable", "writable"]), source)
      .optional()
      .describe("What the service calls these in each field, where it differs."),
  }),
};

const MappedObject = z.strictObject({
  source: source.optional().describe("The service's own name for the object."),
  readOnly: z.boolean().optional(),
  fields: z
    .record(fieldName, z.union([source, Field, z.null()]))
    .refine((fields) => Object.keys(fields).length <= MAX_MAPPED_FIELDS, "has too many fields")
    .optional()
    .describe("Null takes away one of the preset's."),
  ...z.object(Rest).partial().shape,
});

/** What an admin says of one provider: a preset, their own objects and fields, or both. */
export const Mapping = z.strictObject({
  preset: z.enum(PRESETS).optional(),
  objects: z
    .record(objectName, MappedObject.nullable())
    .refine((objects) => Object.keys(objects).length <= MAX_MAPPED_OBJECTS, "has too many objects")
    .optional(),
});
export type Mapping = z.infer<typeof Mapping>;

export type MappedObject = z.infer<typeof MappedObject>;
export type Field = z.infer<typeof Field> & { name: string; type: NonNullable<z.infer<typeof Field>["type"]> };

/** An object once the tenant's words are laid over the preset's. */
export interface Shape extends Omit<MappedObject, "fields" | "source"> {
  name: string;
  source: string;
  fields: Field[];
}

export function shapesOf(preset: Record<string, MappedObject>, { objects = {} }: Mapping): Shape[] {
  const byName = <T>(map: Record<string, T>): [string, T][] => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  return byName({ ...preset, ...objects }).flatMap(([name, own]) => {
    if (!own) return [];
    const base = Object.hasOwn(preset, name) ? preset[name] : undefined;
    const fields = byName({ ...base?.fields, ...own.fields }).flatMap(([field, given]): Field[] => {
      if (!given) return [];
      const type = /(^|\.)domain$/.test(field) ? "domain" : "string";
      return [{ name: field, type, ...(typeof given === "string" ? { source: given } : given) } as Field];
    });
    return [{ ...base, ...own, name, source: own.source ?? base?.source ?? name, fields }];
  });
}
