// What the console and the CLI show a reviewer who decides several requests at once.
import { isRecord, type Json } from "#core";

interface Comparable {
  request: { command: string; definition: string; input: Json };
}

/** One field of some inputs. */
export interface ComparedField {
  name: string;
  /** Its value in each input, as JSON. Undefined where the input does not have it. */
  values: (string | undefined)[];
}

/** Requests for one command under one definition, which differ only in who asked and with what. */
export interface LikeRequests<T> {
  requests: T[];
  same: ComparedField[];
  differing: ComparedField[];
}

const EXCERPT_CHARS = 100;
const LEAD_CHARS = 24;
/** A list of up to this many objects is compared item by item. */
const ITEMS_COMPARED = 5;

const stepOf = (key: string): string => (/^[\w$-]+$/.test(key) ? key : JSON.stringify(key));

function leavesOf(value: unknown, name: string): [string, string][] {
  if (isRecord(value) && (name === "" || Object.keys(value).length > 0))
    return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${name}${name && "."}${stepOf(key)}`));
  if (Array.isArray(value) && value.length <= ITEMS_COMPARED && value.some(isRecord))
    return value.flatMap((item, at) => leavesOf(item, `${name}[${at}]`));
  return [[name, JSON.stringify(value)]];
}

function compare<T extends Comparable>(requests: T[]): LikeRequests<T> {
  const inputs = requests.map(({ request }) => new Map(leavesOf(request.input, "")));
  const names = new Set(inputs.flatMap((input) => [...input.keys()]));
  const fields = [...names].map((name) => ({ name, values: inputs.map((input) => input.get(name)) }));
  const isSame = ({ values }: ComparedField): boolean => values.every((value) => value === values[0]);
  return { requests, same: fields.filter(isSame), differing: fields.filter((field) => !isSame(field)) };
}

/** Groups requests, in the order in which each kind first comes. Every field of every input is same or differing. */
export function likeRequests<T extends Comparable>(requests: T[]): LikeRequests<T>[] {
  const groups = new Map<string, T[]>();
  for (const one of requests) {
    const kind = `${one.request.command} ${one.request.definition}`;
    groups.set(kind, [...(groups.get(kind) ?? []), one]);
  }
  return [...groups.values()].map(compare);
}

/** How many requests agree on a field, if that is at least three in four and this one is not among them. */
export function othersAgreeing({ values }: ComparedField, at: number): number | undefined {
  const counts = new Map<string | undefined, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  counts.delete(values[at]);
  const most = Math.max(0, ...counts.values());
  return most >= values.length * 0.75 ? most : undefined;
}

function sharedStart(one: string, other: string): number {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return at;
}

/** The part of one request's value to show. A long one is shown from where it leaves the value that is most like it. */
export function excerptOf({ values }: ComparedField, at: number): { text: string; cut?: string } | undefined {
  const value = values[at];
  if (value === undefined) return undefined;
  if (value.length <= EXCERPT_CHARS) return { text: value };
  const shared = Math.max(0, ...values.map((other) => (other && other !== value ? sharedStart(value, other) : 0)));
  const from = shared < EXCERPT_CHARS - LEAD_CHARS ? 0 : Math.min(shared - LEAD_CHARS, value.length - EXCERPT_CHARS);
  const to = from + EXCERPT_CHARS;
  return {
    text: `${from > 0 ? "…" : ""}${value.slice(from, to).toWellFormed()}${to < value.length ? "…" : ""}`,
    cut: `cut from ${value.length.toLocaleString("en")} characters`,
  };
}
