import { Refusal } from "#core";
import type { Field } from "./mapping.ts";
import { parseValue, toCanonical, type Value } from "./values.ts";

export const OPERATORS = ["eq", "ne", "lt", "lte", "gt", "gte", "in", "contains"] as const;
export type Operator = (typeof OPERATORS)[number];

export type Condition = { field: Field } & (
  | { op: "in"; value: Value[] }
  | { op: Exclude<Operator, "in">; value: Value }
);

const ORDERED: Operator[] = ["eq", "ne", "lt", "lte", "gt", "gte", "in"];
const BY_TYPE: Record<Field["type"], Operator[]> = {
  string: ["eq", "ne", "in", "contains"],
  number: ORDERED,
  date: ORDERED,
  datetime: ORDERED,
  boolean: ["eq", "ne"],
  domain: ["eq", "ne", "in"],
};

export const operatorsOf = ({ type, values }: Field): Operator[] =>
  BY_TYPE[type].filter((op) => !values || op !== "contains");

export function parseCondition(field: Field, op: Operator, value: unknown): Condition {
  const refuse = (problem: string): never => {
    throw new Refusal("invalid_input", `Invalid input. ${field.name}: ${problem}.`, { field: field.name });
  };
  if (!operatorsOf(field).includes(op)) refuse(`its operators are ${operatorsOf(field).join(", ")}`);
  if (op !== "eq" && op !== "ne" && [value].flat().includes(null)) refuse("only eq and ne take null");
  if (op !== "in") return { field, op, value: parseValue(field, value) };
  if (!Array.isArray(value)) return refuse("in takes a list");
  return { field, op, value: value.map((one) => parseValue(field, one)) };
}

/** Text is compared without its case, as Salesforce and ServiceNow compare it. */
export function meets({ field, op, value }: Condition, actual: unknown): boolean {
  const comparable = (one: unknown): unknown =>
    typeof one !== "string" ? one : field.type === "datetime" ? Date.parse(one) : one.toLowerCase();
  const left = comparable(actual) as number;
  // A caller may give the service's own code for a value, or empty text for none.
  const equals = (one: Value): boolean => comparable(one) === left || comparable(toCanonical(field, one)) === left;
  if (op === "in") return value.some(equals);
  if (op === "eq" || op === "ne") return equals(value) === (op === "eq");
  const right = comparable(value) as number;
  if (actual === null) return false;
  if (op === "contains") return String(left).includes(String(right));
  return { lt: left < right, lte: left <= right, gt: left > right, gte: left >= right }[op];
}
