import { repairSchema } from "#catalog";
import { isRecord, type Json, listOf, objectOf } from "#core";
import type { CommandDefinition, ServiceSettings } from "../driver.ts";
import { type Binding, bindingOf, type Field } from "./binding.ts";
import { mapValues, own, textOf } from "./json.ts";
import { fold } from "./page-signs.ts";
import { FILE } from "./request-body.ts";

const CREDENTIAL = /^x?((access|auth|oauth|api|bearer)?token|apikey)$/;
const ABOUT_SIGNING_IN = /\b(auth(entication|orization)?|oauth2?|bearer|access|api)[ -](token|key)/i;
const STORED = "Leave this out: the stored credential is sent.";

const isFreeForm = ({ body, fields }: Binding): boolean =>
  Boolean(body?.open) && !fields.some((field) => field.in === "body");

/** A JSON Patch is a list (RFC 6902). Kubernetes offers it first for a free-form object, which is a merge patch. */
function withFittingType(binding: Binding): Binding {
  const { method, body } = binding;
  if (method !== "PATCH" || !body || !isFreeForm(binding) || !/^application\/json-patch\+json/i.test(body.contentType))
    return binding;
  return { ...binding, body: { ...body, contentType: "application/merge-patch+json" } };
}

/** A multipart body that names no part, such as a list of files, takes files as `file`. */
function withFiles(command: CommandDefinition): CommandDefinition {
  const binding = bindingOf(command);
  const { inputSchema } = command;
  const properties = objectOf(inputSchema.properties);
  if (binding.body?.encoding !== "multipart" || !isFreeForm(binding) || "file" in properties) return command;
  const file: Json = {
    description: `${FILE.description} Or a list of files.`,
    anyOf: [FILE, { type: "array", items: FILE }],
  };
  const field: Field = { argument: "file", name: "file", in: "body", style: "file" };
  return {
    ...command,
    inputSchema: { ...inputSchema, properties: { ...properties, file } },
    binding: { ...binding, fields: [...binding.fields, field] },
  };
}

/** Atlassian's services block an upload that lacks this header, and say so only in its operation's text. */
function withDemandedHeader(command: CommandDefinition): CommandDefinition {
  if (!/X-Atlassian-Token: ?no-check/i.test(command.description)) return command;
  return { ...command, binding: { ...command.binding, headers: { "x-atlassian-token": "no-check" } } };
}

/** Kubernetes types a port or a count as a string with the format `int-or-string`. As a string, 8080 would be a name. */
function withIntegersAllowed(command: CommandDefinition): CommandDefinition {
  const text = JSON.stringify(command.inputSchema);
  if (!text.includes('"int-or-string"')) return command;
  const widened = (_key: string, value: unknown): unknown =>
    isRecord(value) && value.format === "int-or-string" && value.type === "string"
      ? { ...value, type: ["string", "integer"] }
      : value;
  return { ...command, inputSchema: JSON.parse(text, widened) };
}

/** An argument that stands for the stored credential becomes optional. A caller that gives it is not refused. */
function withoutDemandingCredential(command: CommandDefinition, { credential }: ServiceSettings): CommandDefinition {
  if (!credential) return command;
  const { inputSchema } = command;
  const { fields, body } = bindingOf(command);
  const header = credential.type === "header" ? [{ in: "header", name: credential.name }] : [];
  const keys = credential.type === "keys" ? credential.keys : header;
  const isCredential = ({ argument, name, in: place }: Field): boolean => {
    if (keys.some((key) => key.in === place && key.name.toLowerCase() === name.toLowerCase())) return true;
    if (place === "path" || !CREDENTIAL.test(fold(name))) return false;
    const description = textOf(own(own(inputSchema.properties, argument), "description"));
    // In JSON, a token is more often what the call is about, such as a device's or an invitation's.
    if (place === "body" && body?.encoding === "json") return /^authentication token/i.test(description);
    return place === "header" || ABOUT_SIGNING_IN.test(description) || (!description && isRequired(argument));
  };
  const isRequired = (argument: string): boolean => listOf(inputSchema.required).includes(argument);
  const supplied = fields.filter(isCredential).map(({ argument }) => argument);
  if (supplied.length === 0) return command;
  const others = (names: unknown): string[] => (listOf(names) as string[]).filter((name) => !supplied.includes(name));
  const noted = (schema: unknown, name: string): unknown =>
    supplied.includes(name) ? { ...objectOf(schema), description: STORED } : schema;
  const { dependentRequired } = inputSchema;
  return {
    ...command,
    inputSchema: {
      ...inputSchema,
      properties: mapValues(objectOf(inputSchema.properties), noted) as Record<string, Json>,
      required: others(inputSchema.required),
      ...(dependentRequired !== undefined && { dependentRequired: mapValues(objectOf(dependentRequired), others) }),
    },
  };
}

/** An accepted operation as it is listed and called. The stored definition, and so its hash, stays as it is. */
export function adapt(accepted: CommandDefinition, settings: ServiceSettings): CommandDefinition {
  const binding = { ...withFittingType(bindingOf(accepted)), paging: settings.paging };
  // Only references can be at fault in a schema that was made here: they may go round in a circle.
  const inputSchema = accepted.inputSchema.$defs
    ? repairSchema(accepted.inputSchema, "input").schema
    : accepted.inputSchema;
  const mended = withIntegersAllowed(withDemandedHeader(withFiles({ ...accepted, inputSchema, binding })));
  return withoutDemandingCredential(mended, settings);
}
