import type { Json } from "#core";

// Descriptions and services' answers are untrusted JSON, so any part may have the wrong type.

export const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");

/** Reads an own property, so that a key such as `constructor` finds nothing inherited. */
export const own = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as Json)[key] : undefined;

export const mapValues = (object: Json, change: (value: unknown, key: string) => unknown): Json =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

export const isJsonType = (mediaType: string): boolean => /^[^;]*[/+]json\s*(;|$)/i.test(mediaType);
