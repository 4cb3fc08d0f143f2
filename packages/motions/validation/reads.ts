import { canonicalCommands } from "#canonical";
import type { Json } from "#core";
import type { Outline } from "#policy";
import { describeLine, type Source } from "./calls.ts";
import type { Path, Problems } from "./problems.ts";

/** Where a value's data came from, through any number of steps. */
export interface Lineage {
  sources: Source[];
  /** The keys that steps on the way added. */
  made: string[];
  /** Set when it is one command's own output, or a part of that. */
  direct?: Place | undefined;
}

/** Stands in a path for any item of a list. */
export const ITEM = "[]";

export interface Place {
  source: Source;
  path: string[];
}

export const within = (place: Place | undefined, path: string[]): Place | undefined =>
  place && { source: place.source, path: [...place.path, ...path] };

export const merged = (all: Lineage[]): Lineage => ({
  sources: [...new Set(all.flatMap(({ sources }) => sources))],
  made: [...new Set(all.flatMap(({ made }) => made))],
});

/** Finds a field of the path that the schema rules out. It stops where the schema allows any field. */
function missingFrom(schema: Json | undefined, [field, ...rest]: string[]): string | undefined {
  if (field === ITEM) return missingFrom(schema?.items as Json | undefined, rest);
  const properties = schema?.properties as Record<string, Json> | undefined;
  if (field === undefined || !properties) return undefined;
  if (Object.hasOwn(properties, field)) return missingFrom(properties[field], rest);
  return schema?.additionalProperties === false
    ? `has no ${field}, only ${Object.keys(properties).join(", ")}`
    : undefined;
}

export function checkOutputPath({ source: { command }, path }: Place, at: Path, problems: Problems): void {
  const result = {
    properties: { content: {}, structuredContent: command.outputSchema, isError: {}, _meta: {} },
    additionalProperties: false,
  };
  const missing = missingFrom(command.speaksMcp ? result : command.outputSchema, path);
  if (missing) problems.add("output-field", at, `The output of ${command.name} ${missing}.`, describeLine(command));
}

/** Reports a field that a rule's `onlyFields` leaves out. A mapped object's are checked where asked for. */
export function checkOnlyFields({ source: { command, only }, path }: Place, at: Path, problems: Problems): void {
  if (!path.includes(ITEM) || path.at(-1) === ITEM || canonicalCommands.has(command)) return;
  if (command.speaksMcp && path[0] === "content") return;
  const parts = path.map((part) => part.toLowerCase());
  for (const { rule, fields } of only) {
    if (fields.flatMap((field) => field.toLowerCase().split(".")).some((part) => parts.includes(part))) continue;
    const message = `You may not read ${path.at(-1)}: the rule "${rule}" gives only ${fields.join(", ")} in ${command.name}.`;
    problems.add("field-readable", at, message, describeLine(command));
  }
}

/** The fields that a mapped find asks for, and the rest. It returns only the first, whose rights were checked. */
function partsOf({ command, input }: Source): { asked: string[]; left: string[] } | undefined {
  const { subject, verb } = canonicalCommands.get(command) ?? {};
  if (!subject || verb !== "find") return undefined;
  const all = subject.shape.fields.map(({ name }) => name);
  const asked = (Array.isArray(input.fields) ? input.fields : all).flatMap((name) => String(name).split("."));
  return {
    asked,
    left: all.flatMap((name) => name.split(".")).filter((part) => part !== "id" && !asked.includes(part)),
  };
}

/** Reports fields that the author cannot read. It goes by name, so it may flag another record's field. */
export function checkFieldsRead({ fields }: Outline, { sources, made }: Lineage, at: Path, problems: Problems): void {
  const read = [...fields].filter((name) => !made.includes(name));
  const folded = read.map((name) => name.toLowerCase());
  for (const source of sources) {
    const { command, hidden } = source;
    for (const { rule, field } of hidden) {
      if (
        !field
          .toLowerCase()
          .split(".")
          .every((part) => folded.includes(part))
      )
        continue;
      problems.add(
        "field-readable",
        at,
        `You may not read ${field}: the rule "${rule}" hides it in ${command.name}.`,
        describeLine(command),
      );
    }
    const mayHave = (name: string): boolean => sources.some((other) => partsOf(other)?.asked.includes(name) ?? true);
    for (const name of read.filter((one) => partsOf(source)?.left.includes(one) && !mayHave(one))) {
      problems.add(
        "field-asked",
        at,
        `${command.name} is not asked for ${name}. Add it to that step's fields.`,
        describeLine(command),
      );
    }
  }
}
