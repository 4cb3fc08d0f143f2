import type { ObjectSchema } from "#catalog";
import { type Json, listOf, objectOf } from "#core";
import type { Argument, Binding, Field } from "./binding.ts";
import { InputSchemas } from "./input-schema.ts";
import { isJsonType, textOf } from "./json.ts";
import { resolveOrEmpty, Unusable } from "./refs.ts";
import { requestBodyOf } from "./request-body.ts";
import { headerKey, isMethodOverride, isReservedHeader } from "./reserved.ts";
import { securitySchemesOf } from "./security.ts";

/** The parameter names that the description's security schemes use in one place, such as the query. */
function credentialNames(document: Json, place: string): string[] {
  const resolved = Object.values(securitySchemesOf(document)).map((scheme) => resolveOrEmpty(document, scheme));
  return resolved.filter((scheme) => scheme.in === place).map(({ name }) => textOf(name));
}

function mayBeGiven(document: Json, parameter: Json): boolean {
  const name = String(parameter.name);
  if (parameter.in === "query") return !isMethodOverride(name) && !credentialNames(document, "query").includes(name);
  if (parameter.in === "header") {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new Unusable(`"${name}" cannot be the name of a header.`);
    return !isReservedHeader(name) && !credentialNames(document, "header").map(headerKey).includes(headerKey(name));
  }
  if (parameter.in === "path" || parameter.in === "cookie") return false;
  throw new Unusable(`Its parameter "${name}" is not in the path, the query, a header or a cookie.`);
}

function argumentOf(schemas: InputSchemas, parameter: Json): Argument {
  const name = String(parameter.name);
  const [mediaType, media] = Object.entries(objectOf(parameter.content))[0] ?? [];
  const given = objectOf(parameter.schema ?? objectOf(media).schema ?? { type: parameter.type ?? "string" });
  const { description = given.description, example = given.example, deprecated, style, explode } = parameter;
  return {
    field: {
      name,
      in: parameter.in as Field["in"],
      style: mediaType && isJsonType(mediaType) ? "json" : textOf(style) || undefined,
      explode: typeof explode === "boolean" ? explode : undefined,
      allowReserved: parameter.allowReserved === true || undefined,
    },
    schema: schemas.convert({ ...given, description, example, deprecated }, name),
    required: parameter.in === "path" || parameter.required === true,
  };
}

/** Names the arguments. Those that share a name are each prefixed with their place, as in `path_id`. */
function named(all: Argument[]): Map<string, Argument> {
  const uses = new Map<string, number>();
  for (const { field } of all) uses.set(field.name, (uses.get(field.name) ?? 0) + 1);
  const byName = new Map<string, Argument>();
  for (const argument of all) {
    let { name } = argument.field;
    if (uses.get(name) !== 1 && !argument.whole) {
      do name = `${argument.field.in}_${name}`;
      while (uses.has(name) || byName.has(name));
    }
    byName.set(name, argument);
  }
  return byName;
}

/** The order of a description's keys must not change a command's hash. Files go last, as storage services ask. */
function inOrder(fields: Field[]): Field[] {
  const rank = ({ in: place, style, name }: Field): string => (place === "body" ? `${style === "file"} ${name}` : "");
  return fields.toSorted((a, b) => Number(rank(a) > rank(b)) - Number(rank(a) < rank(b)));
}

/** An operation's flat input, and where in the request each argument goes. */
export function inputOf(
  document: Json,
  method: string,
  path: string,
  operation: Json,
): { inputSchema: ObjectSchema; binding: Binding } {
  const schemas = new InputSchemas(document);
  const declared = listOf(operation.parameters).map(objectOf);
  const inPath = [...new Set(Array.from(path.matchAll(/\{([^{}]+)\}/g), ([, name]) => name))].map(
    (name) => declared.find((each) => each.in === "path" && each.name === name) ?? { name, in: "path" },
  );
  const parameters = [...inPath, ...declared.filter((parameter) => mayBeGiven(document, parameter))];
  const bodiless = method === "GET" || method === "HEAD";
  if (bodiless && resolveOrEmpty(document, operation.requestBody).required === true) {
    throw new Unusable(`It needs a body, which a ${method} cannot have.`);
  }
  const request = bodiless ? undefined : requestBodyOf(schemas, operation);
  const all = [...named([...parameters.map((each) => argumentOf(schemas, each)), ...(request?.arguments ?? [])])];
  const namesOf = (test: (argument: Argument) => unknown): string[] =>
    all.filter(([, argument]) => test(argument)).map(([name]) => name);

  // An optional body's required fields are needed only once any of its fields is given.
  const inOptionalBody = ({ field }: Argument): boolean => field.in === "body" && !request?.body.required;
  const needed = namesOf((argument) => argument.required && inOptionalBody(argument));
  const dependents = namesOf(inOptionalBody).map((name) => [name, needed.filter((other) => other !== name)]);
  const required = namesOf((argument) => argument.required && !inOptionalBody(argument));
  const reserved = credentialNames(document, "query");
  return {
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(all.map(([name, { schema }]) => [name, schema])),
      required: required.length > 0 ? required : undefined,
      dependentRequired: needed.length > 0 ? Object.fromEntries(dependents) : undefined,
      additionalProperties: request?.others ?? false,
      $defs: schemas.defs.size > 0 ? Object.fromEntries(schemas.defs) : undefined,
    },
    binding: {
      method,
      path,
      fields: inOrder(all.filter(([, { whole }]) => !whole).map(([argument, { field }]) => ({ argument, ...field }))),
      body: request && { ...request.body, whole: namesOf(({ whole }) => whole)[0] },
      keyed: declared.some((each) => each.in === "header" && /^idempotency.key$/i.test(String(each.name))) || undefined,
      reserved: reserved.length > 0 ? reserved : undefined,
    },
  };
}
