import { type Json, objectOf } from "#core";
import type { Argument, Body } from "./binding.ts";
import type { InputSchemas } from "./input-schema.ts";
import { isJsonType, own, textOf } from "./json.ts";
import { resolve, Unusable } from "./refs.ts";
import { isMethodOverride } from "./reserved.ts";
import { readOnlyFields, shapeOf } from "./shape.ts";

export const FILE = {
  type: ["string", "object"],
  description: "A file: its text, or {base64, filename?, contentType?}.",
  properties: { base64: { type: "string" }, filename: { type: "string" }, contentType: { type: "string" } },
  required: ["base64"],
  additionalProperties: false,
};

const PREFERRED: [Body["encoding"], (type: string) => boolean][] = [
  ["json", (type) => /^application\/json\b(?!-)/i.test(type)],
  ["json", isJsonType],
  ["form", (type) => /^application\/x-www-form-urlencoded/i.test(type)],
  ["multipart", (type) => /^multipart\/form-data/i.test(type)],
];

const isBinary = (schema: Json): boolean =>
  schema.type === "file" || schema.format === "binary" || Boolean(schema.contentMediaType && !schema.contentEncoding);

function choose(document: Json, content: Json): [Body["encoding"], string, Json] | undefined {
  const types = Object.keys(content);
  for (const [encoding, matches] of PREFERRED) {
    const type = types.find(matches);
    if (type) return [encoding, type.includes("*") ? "application/json" : type, objectOf(content[type])];
  }
  const [type] = types;
  if (!type) return undefined;
  const media = objectOf(content[type]);
  const isData = media.schema && !isBinary(resolve(document, media.schema));
  return /^(\*|application)\/\*$/.test(type) && isData ? ["json", "application/json", media] : ["raw", type, media];
}

export interface RequestBody {
  body: Body;
  arguments: Argument[];
  /** The schema of further fields, if the body is free-form. */
  others?: Json | true;
}

/** An object's fields each become an argument, and any other body is the one argument `body`. */
export function requestBodyOf(schemas: InputSchemas, operation: Json): RequestBody | undefined {
  const { document } = schemas;
  const declared = resolve(document, operation.requestBody);
  const chosen = choose(document, objectOf(declared.content));
  if (!chosen) return undefined;
  const [encoding, contentType, media] = chosen;
  if (!/^[ -~]+$/.test(contentType)) throw new Unusable("Its body's media type cannot be sent in a header.");
  const body: Body = { encoding, contentType, required: declared.required === true };
  const shape = shapeOf(document, media.schema);

  if (encoding === "raw" || (encoding === "json" && !shape.isObject)) {
    const text = { type: "string", description: `The body, as ${contentType}.` };
    const raw = /^text\/|xml|yaml/i.test(contentType) ? text : FILE;
    const schema = encoding === "raw" ? raw : schemas.convert(media.schema);
    const whole: Argument = { field: { name: "body", in: "body" }, schema, required: body.required, whole: true };
    return { body, arguments: [whole] };
  }

  const fieldOf = (name: string): Argument => {
    const given = shape.properties.get(name);
    const required = shape.required.includes(name);
    if (encoding === "json") return { field: { name, in: "body" }, schema: schemas.convert(given, name), required };
    const { style, explode, contentType: partType } = objectOf(own(media.encoding, name));
    const schema = resolve(document, given);
    const files = encoding === "multipart" && isBinary(resolve(document, schema.items ?? schema));
    const description = `${textOf(schema.description)} ${FILE.description}`.trim();
    const fileSchema = schema.items ? { type: "array", items: FILE, description } : { ...FILE, description };
    return {
      field: {
        name,
        in: "body",
        style: files ? "file" : textOf(style) || undefined,
        explode: typeof explode === "boolean" ? explode : undefined,
        contentType: /^[\w.+-]+\/[\w.+-]+$/.exec(textOf(partType))?.[0],
      },
      schema: files ? fileSchema : schemas.convert(given, name),
      required,
    };
  };
  const hidden = readOnlyFields(document, shape);
  const names = [...new Set([...shape.required, ...shape.properties.keys()])];
  const closed = resolve(document, media.schema).additionalProperties === false;
  const free = shape.others ?? (shape.properties.size === 0 && !closed ? true : undefined);
  const others = free === true || free === undefined ? free : schemas.convert(free);
  return {
    body: { ...body, open: others ? true : undefined },
    arguments: names.filter((name) => !hidden.includes(name) && !isMethodOverride(name)).map(fieldOf),
    others,
  };
}
