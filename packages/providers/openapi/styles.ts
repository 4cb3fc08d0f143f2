import { LosslessNumber } from "lossless-json";
import { isRecord } from "#core";
import type { Field } from "./binding.ts";
import { isJsonType } from "./json.ts";
import { refuse, refuseSplit, refuseUnwritable } from "./writable.ts";

// OpenAPI 3.1, §4.8.12.4, after RFC 6570.

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export const isDotSegment = (segment: string): boolean => /^(\.|%2e){1,2}$/i.test(segment.replace(/[\t\r\n]/g, ""));

/** JSON in which a bigint is a number, and a `LosslessNumber` keeps its spelling. */
export function jsonText(value: unknown): string {
  if (typeof value === "bigint" || value instanceof LosslessNumber) return String(value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join(",")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`);
  return `{${members.join(",")}}`;
}

export const plainText = (value: unknown): string => (typeof value === "string" ? value : jsonText(value));

export const percentEncode = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** What would end the value or change its meaning stays encoded: `#`, `&`, `+`, `;` and `=`. */
const encodeKeepingReserved = (text: string): string =>
  percentEncode(text).replace(/%(21|24|2[7-9AC]|2F|3A|3F|40|5B|5D)/g, (code) => decodeURIComponent(code));

function itemsOf(value: unknown, explode: boolean, encode: (text: string) => string): string[] {
  const text = (item: unknown): string => encode(plainText(item));
  if (!isRecord(value)) return (Array.isArray(value) ? value : [value]).map(text);
  return Object.entries(value).map(([key, item]) => `${text(key)}${explode ? "=" : ","}${text(item)}`);
}

export function pathText({ argument, name, style, explode = false }: Field, value: unknown): string {
  if (style !== "json") refuseUnwritable(argument, value, "a path", 1);
  if (style === "label" && explode) refuseSplit(argument, value, ".", plainText);
  const items = itemsOf(style === "json" ? jsonText(value) : value, explode, percentEncode);
  if (style === "label") return `.${items.join(explode ? "." : ",")}`;
  if (style !== "matrix") return items.join(",");
  const lead = explode && isRecord(value) ? ";" : `;${percentEncode(name)}=`;
  return lead + items.join(explode ? lead : ",");
}

export function headerText({ argument, style, explode = false }: Field, value: unknown): string {
  if (style === "json") return jsonText(value);
  refuseUnwritable(argument, value, "a header", 1);
  refuseSplit(argument, value, ",", plainText);
  if (explode && isRecord(value)) refuseSplit(argument, Object.keys(value), "=", plainText);
  const items = itemsOf(value, explode, String);
  // RFC 9110 §5.5 and §5.6.1: a recipient drops the white space around a value, and a list's empty items.
  if (items.some((item) => /^[ \t]|[ \t]$/.test(item) || (item === "" && Array.isArray(value))))
    refuse(argument, "is a header, which would lose an empty item or the white space around a value");
  return items.join(",");
}

export function deepPairs(argument: string, name: string, value: unknown): [string, unknown][] {
  if (typeof value !== "object" || value === null) return [[name, value]];
  return Object.entries(value).flatMap(([key, item]) => {
    if (/^$|[[\]]/.test(key))
      refuse(argument, "has a key that is empty or holds a bracket, which would change its shape");
    return deepPairs(argument, `${name}[${key}]`, item);
  });
}

/** OpenAPI 3.1.1, §4.8.15.1: with no style, a form's field has its `contentType`, and that of an object is JSON. */
function isJsonInForm({ in: place, style, explode, contentType }: Field, value: unknown): boolean {
  if (place !== "body" || style !== undefined || explode !== undefined || typeof value !== "object") return false;
  return contentType ? isJsonType(contentType) : isRecord(value);
}

/** Names as they are, with their encoded values, for a query or a form. */
export function formPairs(field: Field, value: unknown): [string, string][] {
  const { argument, name, style = "form", explode = style === "form" } = field;
  const encode = field.allowReserved ? encodeKeepingReserved : percentEncode;
  const encoded = (pairs: [string, unknown][]): [string, string][] =>
    pairs.map(([key, item]) => [key, encode(plainText(item))]);
  if (style === "json" || isJsonInForm(field, value)) return encoded([[name, jsonText(value)]]);
  const place = field.in === "body" ? "a form" : "a query";
  refuseUnwritable(argument, value, place, style === "deepObject" ? Number.POSITIVE_INFINITY : 1);
  if (style === "deepObject") return encoded(deepPairs(argument, name, value));
  if (typeof value !== "object" || value === null) return encoded([[name, value]]);
  if (explode) {
    const entries: [string, unknown][] = Array.isArray(value) ? [[name, value]] : Object.entries(value);
    for (const [key, items] of isRecord(value) ? entries : [])
      if (Array.isArray(items)) refuseUnwritable(`${argument}.${key}`, items, place, 1);
    return encoded(entries.flatMap(([key, items]) => [items].flat().map((item): [string, unknown] => [key, item])));
  }
  const items = itemsOf(Array.isArray(value) ? value : Object.entries(value).flat(), false, encode);
  const delimiter = Object.hasOwn(DELIMITERS, style) ? (DELIMITERS[style] as string) : ",";
  // A comma inside an item is percent-encoded, unlike the commas between items. Any other delimiter would be ambiguous.
  if (delimiter !== "," || field.allowReserved) refuseSplit(argument, value, delimiter, plainText);
  return [[name, items.join(delimiter === "," ? delimiter : percentEncode(delimiter))]];
}
