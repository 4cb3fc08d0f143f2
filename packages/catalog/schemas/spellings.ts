import { isRecord, type Json, oneLine, parseMarkingInexact, Refusal, sha256 } from "#core";
import { topLevelOf } from "./top-level.ts";

// The narrowest rule that a model's vendor has for an argument's name. One name that breaks it fails the whole request.
const MAX_NAME_CHARS = 64;
const FIT = /^[\w.-]{1,64}$/;
const SIGNS: Record<string, string> = { "<=": "_lte_", ">=": "_gte_", "!=": "_ne_", "<": "_lt_", ">": "_gt_" };

/** How hosts are shown a command's arguments, where that differs from the command's own schema. */
export interface Spellings {
  /** From the name that hosts are shown to the argument's own. */
  aliases: Map<string, string>;
  /** The argument that holds those which the schema does not name. Some hosts forbid any such at the top. */
  holder: string | undefined;
}

const HOLDER = "countersign_fields";
const known = new WeakMap<Json, Spellings | undefined>();

const plain = (name: string): string =>
  name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[<>!]=|[<>]/g, (sign) => SIGNS[sign] as string)
    .replace(/[^A-Za-z0-9.-]+/g, "_")
    .replace(/^_|_$/g, "");

function findSpellings(schema: Json): Spellings | undefined {
  const { fields, others } = topLevelOf(schema);
  const aliases = new Map<string, string>();
  const isTaken = (name: string): boolean => fields.has(name) || aliases.has(name) || name === HOLDER;
  for (const name of [...fields.keys()].filter((one) => !FIT.test(one)).sort()) {
    // Where further arguments are allowed, a plain alias could be the name of one that callers send already.
    let alias = others ? "" : plain(name);
    for (let salt = 0; !FIT.test(alias) || isTaken(alias); salt += 1)
      alias = `${plain(name).slice(0, MAX_NAME_CHARS - 9) || "argument"}_${sha256(`${salt} ${name}`).slice(0, 8)}`;
    aliases.set(alias, name);
  }
  let holder = others && HOLDER;
  while (holder && fields.has(holder)) holder += "_";
  return aliases.size > 0 || holder ? { aliases, holder } : undefined;
}

export function spellingsOf(schema: Json): Spellings | undefined {
  if (!known.has(schema)) known.set(schema, findSpellings(schema));
  return known.get(schema);
}

function refuse(field: string, problem: string): never {
  throw new Refusal("invalid_input", `Invalid input. ${oneLine(field).slice(0, 200)}: ${problem}.`, { field });
}

/** Some hosts send an object inside a string. */
export function unquoted(value: unknown): unknown {
  try {
    return typeof value === "string" ? parseMarkingInexact(value) : value;
  } catch {
    return value;
  }
}

/** An input with every argument under its own name, which is the only one that policy, digests and services see. */
export function withOwnNames(schema: Json, input: unknown): unknown {
  const spellings = spellingsOf(schema);
  if (!spellings || !isRecord(input)) return input;
  const { aliases, holder } = spellings;
  const given = Object.entries(input).flatMap(([name, value]) => {
    if (name !== holder) return [{ name, value, as: name }];
    const held = unquoted(value) ?? {};
    if (!isRecord(held)) return refuse(name, "must be an object");
    if (Object.hasOwn(held, name)) return refuse(name, "cannot hold itself");
    return Object.entries(held).map(([inner, value]) => ({ name: inner, value, as: `${name}.${inner}` }));
  });
  const byName = new Map<string, (typeof given)[number]>();
  for (const one of given) {
    const own = aliases.get(one.name) ?? one.name;
    const other = byName.get(own);
    if (other) refuse(own, `is given twice, as ${oneLine(`${other.as} and ${one.as}`).slice(0, 200)}. Give only one`);
    byName.set(own, one);
  }
  return Object.fromEntries([...byName].map(([name, { value }]) => [name, value]));
}
