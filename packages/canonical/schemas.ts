import type { ObjectSchema } from "#catalog";
import type { Json } from "#core";
import type { Field } from "./mapping.ts";

export const objectOf = (properties: Record<string, Json>, required: string[] = []): ObjectSchema => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

const NOTES: Partial<Record<Field["type"], string>> = {
  date: "Such as 2026-03-31.",
  datetime: "Such as 2026-03-31T09:00:00Z.",
  domain: "Such as example.com.",
};

export function schemaOfField({ type, values }: Field): Json {
  const description = values ? `Such as ${Object.keys(values).sort().join(", ")}.` : NOTES[type];
  return {
    type: [type === "number" || type === "boolean" ? type : "string", "null"],
    ...(description && { description }),
  };
}

/** `account.domain` is `domain` inside `account`. */
export function schemaOfRecord(fields: Field[], depth = 0): ObjectSchema {
  const keyOf = ({ name }: Field): string => name.split(".")[depth] as string;
  const properties = [...new Set(fields.map(keyOf))].map((key) => {
    const inside = fields.filter((field) => keyOf(field) === key);
    const leaf = inside.find(({ name }) => name.split(".").length === depth + 1);
    return [key, leaf ? schemaOfField(leaf) : schemaOfRecord(inside, depth + 1)];
  });
  return objectOf(Object.fromEntries(properties));
}
