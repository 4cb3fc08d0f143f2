import { isRecord, keepsValue, parseMarkingInexact } from "#core";
import { faultIn } from "./input.ts";
import { type Json, own, type Schema, type Shape, shapeOf } from "./schema.ts";

const OUR_FLAGS = ["json", "input", "fields", "all", "dry-run", "as", "help", "countersign-reason"];
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

const kebab = (name: string): string =>
  name
    .replace(/(?<=[a-z0-9])(?=[A-Z])/g, "-")
    .replaceAll("_", "-")
    .toLowerCase();

/** The field that a word names: by its own spelling, or else the only one that is the same in kebab case. */
function fieldNamed(word: string, { properties }: Shape): string | undefined {
  if (Object.hasOwn(properties, word)) return word;
  const alike = Object.keys(properties).filter((field) => kebab(field) === kebab(word));
  return alike.length === 1 ? alike[0] : undefined;
}

export function flagFor(field: string, shape: Shape): string {
  const word = fieldNamed(kebab(field), shape) === field ? kebab(field) : field;
  return OUR_FLAGS.includes(word) ? `--input.${word}` : `--${word}`;
}

interface Target {
  path: string[];
  shape: Shape;
}

function targetOf(name: string, parent: Shape, root: Schema, nested = false): Target | undefined {
  const whole = fieldNamed(name, parent);
  if (whole !== undefined) return { path: [whole], shape: shapeOf(own(parent.properties, whole), root) };
  const [first = "", ...rest] = name.split(".");
  const { properties, additionalProperties: others } = parent;
  const open = others || (nested && others !== false && Object.keys(properties).length === 0);
  const field = fieldNamed(first, parent) ?? (open && first ? first : undefined);
  if (field === undefined) return undefined;
  const shape = shapeOf(own(properties, field) ?? (isRecord(others) ? others : undefined), root);
  if (rest.length === 0) return { path: [field], shape };
  const mayNest = shape.types.length === 0 || shape.types.includes("object");
  const inner = mayNest ? targetOf(rest.join("."), shape, root, true) : undefined;
  return inner && { ...inner, path: [field, ...inner.path] };
}

function jsonIn(text: string): unknown {
  try {
    return parseMarkingInexact(text);
  } catch {
    return undefined;
  }
}

/** Whether text can be sent as a number. `10.50` can; the zeros of `1790000000.120400` may be part of an id. */
function isPlainNumber(text: string): boolean {
  if (Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER) return false;
  return String(Number(text)) === text || (text.replace(/\D/g, "").length < 16 && keepsValue(text));
}

/** Text that fits none of the types stays text, and the server says what is wrong with it. */
function valueIn(text: string, { types }: Shape): unknown {
  const numeric = types.includes("number") || types.includes("integer");
  // A field that takes both, such as a 64-bit id, gets a number whenever no digit is lost.
  if (types.includes("string") && !(numeric && NUMBER.test(text) && String(Number(text)) === text)) return text;
  const takes = (type: string): boolean => types.length === 0 || types.includes(type);
  if (NUMBER.test(text) && (takes("number") || takes("integer"))) {
    return isPlainNumber(text) ? Number(text) : text;
  }
  const value = jsonIn(text);
  return value !== undefined && takes(value === null ? "null" : Array.isArray(value) ? "array" : typeof value)
    ? value
    : text;
}

export function valueAt(input: unknown, path: string[]): unknown {
  return path.reduce((node, key) => (typeof node === "object" && node ? own(node as Json, key) : undefined), input);
}

export function withValue(input: unknown, [key = "", ...rest]: string[], value: unknown): Json {
  const record = isRecord(input) ? input : {};
  const { [key]: before, ...others } = record;
  if (rest.length > 0) return { ...record, [key]: withValue(before, rest, value) };
  return value === undefined ? others : { ...record, [key]: value };
}

export function distance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [line, letter] of [...from].entries()) {
    const above = row;
    row = [line + 1];
    for (let at = 0; at < to.length; at++) {
      const swap = (above[at] ?? 0) + Number(letter !== to[at]);
      row.push(Math.min(swap, (above[at + 1] ?? 0) + 1, (row[at] ?? 0) + 1));
    }
  }
  return row[to.length] ?? 0;
}

function nearestField(name: string, { properties }: Shape): string | undefined {
  const scored = Object.keys(properties).map((field) => ({ field, far: distance(kebab(name), kebab(field)) }));
  return scored.filter(({ far }) => far <= Math.min(2, name.length / 2)).sort((a, b) => a.far - b.far)[0]?.field;
}

export interface Reading {
  /** With faults, this is the nearest reading, from which a suggestion can start. */
  input: Json;
  faults: string[];
}

/** Lays a command line's flags over `base`. */
export function readFlags(words: string[], root: Schema, base: Json = {}): Reading {
  const top = shapeOf(root, root);
  const find = (name: string): Target | undefined =>
    targetOf(name, top, root) ?? (name.startsWith("input.") ? targetOf(name.slice(6), top, root, true) : undefined);
  const waiting = [...words];
  const given = new Set<string>();
  const faults: string[] = [];
  let input = base;
  for (let word = waiting.shift(); word !== undefined; word = waiting.shift()) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) {
      faults.push(`${JSON.stringify(word)} belongs to no flag. Quote a value that has spaces.`);
      continue;
    }
    const opposite = name.startsWith("no-") && attached === undefined && !find(name) ? find(name.slice(3)) : undefined;
    const negated = opposite?.shape.types.includes("boolean");
    let target = negated ? opposite : find(name);
    if (!target) {
      const near = nearestField(name, top);
      faults.push(`There is no flag --${name}.${near ? ` Did you mean ${flagFor(near, top)}?` : ""}`);
      target = near === undefined ? undefined : find(near);
    }
    const isSwitch = target?.shape.types.filter((type) => type !== "null").join() === "boolean";
    const next = waiting[0] ?? "--";
    const follows = !negated && (isSwitch ? /^(true|false|null)$/.test(next) : !next.startsWith("--"));
    const text = attached ?? (follows ? waiting.shift() : undefined);
    if (!target) continue;
    const { path, shape } = target;
    if (text === undefined && !shape.types.includes("boolean")) {
      faults.push(`--${name} needs a value. Write one that starts with two hyphens as --${name}=VALUE.`);
      continue;
    }
    const again = given.has(JSON.stringify(path));
    given.add(JSON.stringify(path));
    let value = text === undefined ? !negated : valueIn(text, shape);
    if (text !== undefined && shape.types.includes("array") && (again || !shape.types.includes("string"))) {
      const items = Array.isArray(value) ? value : [valueIn(text, shapeOf(shape.items, root))];
      value = again ? [valueAt(input, path), items].flat() : value === null ? null : items;
    } else if (again) faults.push(`--${name} takes one value, and was given more.`);
    input = withValue(input, path, value);
  }
  const fault = faultIn(input);
  return { input, faults: fault ? [...faults, fault] : faults };
}
