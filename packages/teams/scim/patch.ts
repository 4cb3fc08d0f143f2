// RFC 7644 §3.5.2, as leniently as Entra and Okta need.
import { z } from "zod";
import {
  isRecord,
  type Json,
  listOf,
  MAX_SCIM_FILTER_CHARS,
  MAX_SCIM_OPERATIONS,
  MAX_SCIM_PATCH_WORK,
  objectOf,
  parseInput,
  Refusal,
} from "#core";
import { keyIn } from "./attributes.ts";
import { type Comparison, type Path, parsePath } from "./filter.ts";
import { scimRefusal } from "./protocol.ts";

const Patch = z.object({
  Operations: z
    .array(
      z.object({
        op: z
          .string()
          .toLowerCase()
          .pipe(z.enum(["add", "replace", "remove"])),
        path: z.string().max(MAX_SCIM_FILTER_CHARS).nullish(),
        value: z.unknown().optional(),
      }),
    )
    .max(MAX_SCIM_OPERATIONS),
});

type Op = "add" | "replace" | "remove";

const own = (object: Json, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
const text = (value: unknown): string =>
  (typeof value === "string" ? value : JSON.stringify(value ?? "")).toLowerCase();

const meets = (item: Json, where: Comparison[]): boolean =>
  where.every(({ path, value }) => text(own(item, keyIn(item, path.attribute))) === value.toLowerCase());

/** What tells one value of a list from the others. */
const identityOf = (item: unknown): string => text(isRecord(item) && "value" in item ? item.value : item);

function changed(current: unknown, op: Op, value: unknown): unknown {
  const given = [value ?? []].flat();
  if (Array.isArray(current) && (op === "add" || (op === "remove" && value !== undefined && value !== null))) {
    // Entra removes members by listing them as the value, where the RFC would remove them all.
    const listed = new Set(given.map(identityOf));
    const rest = current.filter((item) => !listed.has(identityOf(item)));
    return op === "add" ? [...rest, ...given] : rest;
  }
  if (op === "remove") return undefined;
  if (Array.isArray(current)) return given;
  return isRecord(current) && isRecord(value) ? { ...current, ...value } : value;
}

function withAttribute(object: Json, name: string, change: (current: unknown) => unknown): Json {
  const key = keyIn(object, name);
  const value = change(own(object, key)) ?? undefined;
  const { [key]: _old, ...rest } = object;
  return value === undefined ? rest : { ...object, [key]: value };
}

function applyAt(resource: Json, { extension, ...path }: Path, op: Op, value: unknown): Json {
  if (extension) return withAttribute(resource, extension, (inner) => applyAt(objectOf(inner), path, op, value));
  const { attribute, where, sub } = path;
  const change = (current: unknown): unknown =>
    sub ? withAttribute(objectOf(current), sub, (part) => changed(part, op, value)) : changed(current, op, value);
  return withAttribute(resource, attribute, (current) => {
    if (!where) return sub && Array.isArray(current) ? current.map(change) : change(current);
    const items = listOf(current).map(objectOf);
    // Entra sets `emails[type eq "work"].value` whether or not there is such an item.
    if (op !== "remove" && !items.some((item) => meets(item, where)))
      items.push(Object.fromEntries(where.map((one) => [keyIn({}, one.path.attribute), one.value])));
    return items.flatMap((item) => (meets(item, where) ? (change(item) ?? []) : item));
  });
}

/** Each operation with one path. The keys of a value that came without a path are paths, dotted ones too. */
export function operationsOf(body: unknown): { op: Op; path: string; value: unknown }[] {
  const operations = parseInput(Patch, body).Operations.flatMap(({ op, path, value }) => {
    if (path) return [{ op, path, value }];
    if (op === "remove" || !isRecord(value))
      throw scimRefusal("noTarget", "An operation needs a path or, to add or replace, an object as its value.");
    return Object.entries(value).map(([key, item]) => ({ op, path: key, value: item }));
  });
  return parseInput(Patch, { Operations: operations }).Operations as typeof operations;
}

interface Step {
  op: Op;
  path: Path;
  value: unknown;
}

/** The members that a step adds or removes, if that is all that it does. */
function membersIn({ op, path: { extension, attribute, where, sub }, value }: Step): unknown[] | undefined {
  if (op === "replace" || extension || sub || attribute.toLowerCase() !== "members") return undefined;
  if (!where) return Array.isArray(value) ? value : undefined;
  const [only, ...more] = where;
  const isOne = op === "remove" && more.length === 0 && only?.path.attribute.toLowerCase() === "value";
  return isOne ? [{ value: only.value }] : undefined;
}

/** A directory may send an operation for each member. A run of these is one step, so a large group is gone through once. */
function stepsOf(body: unknown): Step[] {
  const steps: Step[] = [];
  for (const operation of operationsOf(body)) {
    const [step, last] = [{ ...operation, path: parsePath(operation.path) }, steps.at(-1)];
    const [members, earlier] = [membersIn(step), last?.op === step.op ? membersIn(last) : undefined];
    if (members && earlier)
      steps.splice(-1, 1, { ...step, path: { attribute: "members" }, value: earlier.concat(members) });
    else steps.push(step);
  }
  return steps;
}

const sizeOf = (value: unknown): number => JSON.stringify(value ?? null).length;

/** A step goes through the whole of what it changes, and with a filter or a sub-attribute may write to each item of a list. */
function workOf(resource: Json, { path: { extension, attribute, where, sub }, value }: Step): number {
  const holder = extension ? objectOf(own(resource, keyIn(resource, extension))) : resource;
  const copies = where || sub ? listOf(own(holder, keyIn(holder, attribute))).length : 0;
  return sizeOf(resource) + copies * sizeOf(value);
}

export function patched(resource: Json, body: unknown): Json {
  let work = 0;
  return stepsOf(body).reduce((all, step) => {
    work += workOf(all, step);
    if (work > MAX_SCIM_PATCH_WORK)
      throw new Refusal("invalid_input", "These operations are too much for one request. Send fewer at a time.");
    return applyAt(all, step.path, step.op, step.value);
  }, resource);
}
