import { operatorsOf } from "./conditions.ts";
import { listingName } from "./describe.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { dialectOf } from "./dialects/index.ts";
import { type Shape, shapesOf, VERBS, type Verb } from "./mapping.ts";
import { operationOf, type Service, type Stored } from "./store.ts";
import { commandName, isWritable } from "./subject.ts";
import { verbsOf } from "./verbs.ts";

// The shortest limit that a host puts on a name.
const MAX_TOOL_NAME_CHARS = 64;

export function mappedCommandNames({ provider, mapping }: Stored): string[] {
  const dialect = dialectOf(mapping);
  const names = shapesOf(dialect.objects, mapping).flatMap((shape) =>
    verbsOf(dialect, shape).map(([verb]) => commandName(provider, verb, shape.name)),
  );
  return dialect.listing ? [...names, listingName(provider)] : names;
}

function argumentsOf(dialect: Dialect, shape: Shape, verb: Verb): string[] {
  if (verb === "describe") return Object.keys(dialect.describe(shape));
  if (verb === "find") {
    const { filters = {}, paging = [] } = shape.find ?? {};
    const fixed = dialect.find(shape, { fields: shape.fields, where: [], limit: 1, cursor: undefined });
    return [...Object.keys(fixed), ...Object.values(filters), ...paging];
  }
  const writable = shape.fields.filter((field) => isWritable(dialect, field));
  return Object.keys(
    dialect.write(
      shape,
      writable.map((field) => [field, null]),
      verb === "update" ? "" : undefined,
    ),
  );
}

function* problemsOfShape(dialect: Dialect, service: Service, shape: Shape): Generator<string> {
  const { fields } = shape;
  if (!fields.some(({ name }) => name === "id")) yield "map the field id";
  for (const { name, source, type, values } of fields) {
    if (fields.some((other) => other.name.startsWith(`${name}.`)))
      yield `${name} is both a field and a group of fields`;
    if (values && type !== "string") yield `${name} has values, so its type must be string`;
    if (dialect.queries && source.includes("-")) yield `${source} is not a field's name`;
  }
  if (dialect.queries && /[.-]/.test(shape.source)) yield `${shape.source} is not an object's name`;
  if (dialect.queries && VERBS.some((verb) => shape[verb])) yield "a preset chooses the operations, so name none";
  if (!dialect.operationFor(shape, "find")) yield "name the operation that lists it, in find";
  const conditions = fields.flatMap((field) => operatorsOf(field).map((op) => `${field.name} ${op}`));
  for (const filter of Object.keys(shape.find?.filters ?? {}))
    if (!conditions.includes(filter)) yield `the filter "${filter}" is not one of its fields and an operator`;
  for (const [verb, wanted] of verbsOf(dialect, shape)) {
    const operation = operationOf(service, wanted);
    const hint = dialect.spec ? "; register it with the preset's description" : "";
    if (!operation) yield `the provider has no operation ${wanted}${hint}`;
    for (const argument of argumentsOf(dialect, shape, verb))
      if (operation?.fields && !operation.fields.includes(argument)) yield `${wanted} has no argument ${argument}`;
  }
}

/** What would keep a mapping from working, as far as that shows without asking the service. */
export function problemsOf(stored: Stored, service: Service, taken: Set<string>): string[] {
  if (service.kind !== "openapi") return ["Only an OpenAPI provider can be mapped."];
  const dialect = dialectOf(stored.mapping);
  const shapes = shapesOf(dialect.objects, stored.mapping);
  if (shapes.length === 0) return ["Give a preset, or at least one object."];
  return [
    ...shapes.flatMap((shape) =>
      [...problemsOfShape(dialect, service, shape)].map((problem) => `${shape.name}: ${problem}.`),
    ),
    ...mappedCommandNames(stored).flatMap((name, index, all) => {
      if (taken.has(name) || all.indexOf(name) < index)
        return `There is a command ${name} already. Rename one of them.`;
      return name.length > MAX_TOOL_NAME_CHARS ? `${name} is longer than ${MAX_TOOL_NAME_CHARS} characters.` : [];
    }),
  ];
}
