import { z } from "zod";
import { isRecord, type Json } from "#core";
import { ENTERPRISE_SCHEMA } from "./protocol.ts";

const READ =
  "userName externalId active displayName name formatted givenName familyName emails value type primary manager";
const SPELLINGS = new Map(
  [...`${READ} members id meta schemas groups password Operations op path`.split(" "), ENTERPRISE_SCHEMA].map(
    (name) => [name.toLowerCase(), name],
  ),
);

/** RFC 7643 §2.1: names ignore case. This spells those that we read in one way. */
export function respelt(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(respelt);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [SPELLINGS.get(key.toLowerCase()) ?? key, respelt(item)]),
  );
}

/** The key under which an object holds an attribute, or would. */
export const keyIn = (object: Json, name: string): string =>
  Object.keys(object).find((key) => key.toLowerCase() === name.toLowerCase()) ??
  SPELLINGS.get(name.toLowerCase()) ??
  name;

/** Entra sends "True" and "False". */
export const Flag = z.union([z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"] })]);
