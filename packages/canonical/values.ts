import { z } from "zod";
import { Refusal } from "#core";
import type { Field } from "./mapping.ts";

export type Value = string | number | boolean | null;

/** `https://www.Acme.com/about` is `acme.com`. Text such as `n/a` is no domain, and so joins nothing. */
export function domainOf(text: string): string | null {
  const address = text.trim().replace(/^([a-z][a-z0-9+.-]*:)?\/\//i, "");
  const host = URL.parse(`http://${address}`)?.hostname.replace(/^www\.|\.$/g, "");
  return host && /^[\w-]+(\.[\w-]+)*\.[a-z][a-z0-9-]+$/.test(host) ? host : null;
}

/** A time with no zone is UTC, which is how ServiceNow gives them. */
function instantOf(text: string): string {
  const time = Date.parse(/^[\d-]{10}[ T][\d:.]+$/.test(text) ? `${text.replace(" ", "T")}Z` : text);
  return Number.isNaN(time) ? text : new Date(time).toISOString().replace(".000", "");
}

/** A service's value under the shared conventions. One that does not fit its type is passed on as it came. */
export function toCanonical({ type, values = {} }: Field, value: unknown): unknown {
  if (value === undefined || value === null || value === "") return null;
  if (typeof value === "object") return value;
  const text = String(value);
  if (type === "number") return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : value;
  if (type === "boolean") return /^(true|false)$/.test(text) ? text === "true" : value;
  if (type === "date") return /^\d{4}-\d\d-\d\d/.exec(text)?.[0] ?? value;
  if (type === "datetime") return instantOf(text);
  if (type === "domain") return domainOf(text);
  return Object.keys(values).find((name) => values[name] === text) ?? text;
}

const TYPES: Record<Field["type"], [z.ZodType<Value>, string]> = {
  string: [z.string(), "text"],
  number: [z.number().refine((number) => !String(number).includes("e")), "a number"],
  boolean: [z.boolean(), "true or false"],
  date: [z.iso.date(), "a date such as 2026-03-31"],
  datetime: [z.iso.datetime({ offset: true }).transform(instantOf), "a time such as 2026-03-31T09:00:00Z"],
  domain: [z.string().transform(domainOf).pipe(z.string()), "a domain such as example.com"],
};

/** A caller's value, checked against its field's type: only text is ever quoted in a query. */
export function parseValue({ name, type }: Field, value: unknown): Value {
  if (value === null) return null;
  const [schema, expected] = TYPES[type];
  const { data, success } = schema.safeParse(value);
  if (!success) throw new Refusal("invalid_input", `Invalid input. ${name} takes ${expected}.`, { field: name });
  return data;
}

export const toNative = ({ values = {} }: Field, value: Value): Value =>
  typeof value === "string" && Object.hasOwn(values, value) ? (values[value] as string) : value;
