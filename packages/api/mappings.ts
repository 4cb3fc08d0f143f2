import { z } from "zod";
import { label, MAX_MAPPED_FIELDS, MAX_MAPPED_OBJECTS, MAX_URL_CHARS, prose } from "#core";
import { JsonObject, operations, page } from "./operation.ts";

export const MAPPING_PRESETS = ["salesforce", "servicenow"] as const;

const isPlain = (path: string): boolean => !path.split(".").some((part) => part in Object.prototype);

const objectName = z.string().regex(/^[a-z][a-z0-9_]{0,29}$/, "use up to 30 lower-case letters, digits and _");

const fieldName = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}(\.[a-z][a-z0-9_]{0,39}){0,2}$/, "use lower-case words, as in account.domain")
  .refine(isPlain, "is reserved");

// Strictly checked, because these names are written into queries unescaped.
const source = z
  .string()
  .max(200)
  .regex(/^[\w-]+(\.[\w-]+){0,5}$/, "must be the service's own name, with a dot for each step, as in Account.Website")
  .refine(isPlain, "is reserved");

export const MappedField = z.strictObject({
  source,
  type: z.enum(["string", "number", "boolean", "date", "datetime", "domain"]).optional().describe("string by default."),
  readOnly: z.boolean().optional(),
  values: z.record(label, label).optional().describe("Shared names for the service's own codes."),
});

const MappedOperation = z.strictObject({
  operation: prose(MAX_URL_CHARS).min(1).describe("Its operationId, or its command's name."),
  with: z
    .record(label, z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe("Arguments that never change."),
});

const Rest = {
  find: MappedOperation.extend({
    records: source.optional().describe("Where the list is in the answer. By default the answer is the list."),
    paging: z.array(label).max(5).optional().describe("The arguments that turn a page: cursor, page and offset."),
    filters: z
      .record(label, label)
      .optional()
      .describe('A condition, such as "due lte", to the argument that takes it.'),
  }),
  create: MappedOperation.extend({ id: source.optional().describe("Where the new id is in the answer.") }),
  update: MappedOperation.extend({ id: label.optional().describe("The argument that takes the id.") }),
  describe: MappedOperation.extend({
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
    .record(fieldName, z.union([source, MappedField, z.null()]))
    .refine((fields) => Object.keys(fields).length <= MAX_MAPPED_FIELDS, "has too many fields")
    .optional()
    .describe("Null takes away one of the preset's."),
  ...z.object(Rest).partial().shape,
});

/** What an admin says of one provider: a preset, their own objects and fields, or both. */
export const Mapping = z.strictObject({
  preset: z.enum(MAPPING_PRESETS).optional(),
  objects: z
    .record(objectName, MappedObject.nullable())
    .refine((objects) => Object.keys(objects).length <= MAX_MAPPED_OBJECTS, "has too many objects")
    .optional(),
});
export type Mapping = z.infer<typeof Mapping>;
export type MappedObject = z.infer<typeof MappedObject>;
export type MappedField = z.infer<typeof MappedField>;

const ByProvider = z.object({ provider: label });
const Mapped = z.object({ provider: z.string(), commands: z.array(z.string()) });

export const MAPPING_OPERATIONS = operations({
  "GET /mappings": {
    summary: "List the providers' mappings",
    output: page(Mapped.extend({ mapping: Mapping })),
    needs: "audit",
  },
  "GET /mappings/presets/:preset": {
    summary: "Read a preset's objects, and the OpenAPI description to register its provider with",
    params: z.object({ preset: z.enum(MAPPING_PRESETS) }),
    output: z.object({ objects: JsonObject, spec: JsonObject.optional() }),
  },
  "GET /mappings/:provider": {
    summary: "Read a provider's mapping",
    params: ByProvider,
    output: Mapping,
    needs: "audit",
  },
  "PUT /mappings/:provider": {
    summary: "Check a provider's mapping, and save it",
    params: ByProvider,
    body: Mapping,
    bodyField: "mapping",
    output: Mapped,
    command: "set_mapping",
  },
  "DELETE /mappings/:provider": {
    summary: "Remove a provider's mapping",
    params: ByProvider,
    output: null,
    command: "remove_mapping",
  },
});
