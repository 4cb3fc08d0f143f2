// The part of RFC 7644's filters (§3.4.2.2) and paths (§3.5.2) that directories send: comparisons joined by `and`.
import { oneLine } from "#core";
import { type Sql, sql } from "#db";
import { ENTERPRISE_SCHEMA, scimRefusal, withoutCoreSchema } from "./protocol.ts";

/** `emails[type eq "work"].value` has the attribute `emails`, one comparison, and the sub-attribute `value`. */
export interface Path {
  extension?: string | undefined;
  attribute: string;
  where?: Comparison[] | undefined;
  sub?: string | undefined;
}

export interface Comparison {
  path: Path;
  operator: string;
  value: string;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const BRACKETS = String.raw`\[(?:${QUOTED}|[^\]"])*\]`;
const NAME = String.raw`[a-z$][\w-]*`;
const PATH = new RegExp(String.raw`^(?:(urn:[^\[]+):)?(${NAME})(${BRACKETS})?(?:\.(${NAME}))?$`, "i");
const COMPARISON = new RegExp(
  String.raw`\s*([^\s\[]+(?:${BRACKETS}\S*)?)(?:\s+(eq|gt)\s+(${QUOTED}|[^\s"]+))?(?:\s+and\s+|\s*$)`,
  "giy",
);

export function parsePath(text: string): Path {
  // A whole extension is an attribute, whose name happens to hold colons and a dot.
  if (/^urn:.*:user$/i.test(text)) return { attribute: text };
  const spelt = withoutCoreSchema(text).replace(`${ENTERPRISE_SCHEMA}.`, `${ENTERPRISE_SCHEMA}:`);
  const [, extension, attribute, brackets, sub] = PATH.exec(spelt) ?? [];
  if (!attribute) throw scimRefusal("invalidPath", `${oneLine(text).slice(0, 200)} is not an attribute's path.`);
  return { extension, attribute, where: brackets ? parseFilter(brackets.slice(1, -1)) : undefined, sub };
}

const unsupported = (): Error =>
  scimRefusal("invalidFilter", 'A filter is comparisons such as userName eq "ada@example.com", joined by and.');

function unquoted(value: string): string {
  try {
    const text: string = value.startsWith('"') ? JSON.parse(value) : value;
    return text.replaceAll("\0", "\uFFFD");
  } catch {
    throw unsupported();
  }
}

export function parseFilter(text: string): Comparison[] {
  const matches = [...text.matchAll(COMPARISON)];
  if (text === "" || matches.map(([whole]) => whole).join("") !== text) throw unsupported();
  return matches.map(([, written = "", operator = "eq", value]) => {
    if (written.startsWith("(")) throw unsupported();
    const path = parsePath(written);
    if (value !== undefined) return { path, operator: operator.toLowerCase(), value: unquoted(value) };
    // `members[value eq "x"]` says what `members.value eq "x"` does.
    const inner = path.where?.find((one) => one.path.attribute.toLowerCase() === "value");
    if (!inner) throw unsupported();
    return { ...inner, path };
  });
}

/** For each attribute that can be searched, in lower case and without `.value`: the condition that it equals a value. */
export type Searchable = Map<string, (value: string, path: Path) => Sql>;

export function conditionOf(filter: string | undefined, searchable: Searchable): Sql {
  return (filter ? parseFilter(filter) : []).reduce((all, { path, operator, value }) => {
    const name = [path.extension, path.attribute, path.sub].filter(Boolean).join(".").toLowerCase();
    if (name === "meta.lastmodified" && operator === "gt" && /^\d{4}-/.test(value) && Date.parse(value) > 0)
      return sql`${all} and modified_at > ${new Date(value)}`;
    const equals = operator === "eq" && searchable.get(name.replace(/\.value$/, ""));
    if (!equals) throw scimRefusal("invalidFilter", `A filter can use eq on: ${[...searchable.keys()].join(", ")}.`);
    return sql`${all} and ${equals(value, path)}`;
  }, sql`true`);
}
