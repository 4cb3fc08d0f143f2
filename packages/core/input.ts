import { z } from "zod";
import { oneLine } from "./fence.ts";
import { MAX_JSON_DEPTH, MAX_LABEL_CHARS } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Whether text has the form of our ids. Check this first: other text makes Postgres fail on a uuid column. */
export function isId(text: string): boolean {
  return UUID.test(text);
}

/** Everything in a text that has the form of our ids. */
export const idsIn = (text: string): string[] =>
  text.toLowerCase().match(new RegExp(UUID.source.slice(1, -1), "g")) ?? [];

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** For untrusted JSON, in which any part may have the wrong type. */
export const objectOf = (value: unknown): Json => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

// Postgres stores neither NUL nor half a surrogate pair, and RFC 8785 refuses the latter.
const storable = (text: string): boolean => !text.includes("\0") && text.isWellFormed();
const NOT_STORABLE = "holds a NUL character or half of a surrogate pair";

/** Free text of at most `max` characters. */
export function prose(max: number): z.ZodString {
  return z.string().max(max).refine(storable, NOT_STORABLE);
}

/** A short name on one line. */
export const label: z.ZodString = z.string().overwrite(oneLine).min(1, "must not be empty").max(MAX_LABEL_CHARS);

/** Refuses nesting that would exhaust the stack of whatever walks the value next. */
export function checkDepth(value: unknown, levels = MAX_JSON_DEPTH): void {
  if (typeof value !== "object" || value === null) return;
  if (levels === 0) throw new Refusal("invalid_input", `The JSON is nested more than ${MAX_JSON_DEPTH} levels deep.`);
  for (const child of Object.values(value)) checkDepth(child, levels - 1);
}

/** Refuses JSON that could not be hashed or stored exactly as it was sent. */
export function checkJson(value: unknown, path: string[] = []): void {
  const refuse = (problem: string): never => {
    throw new Refusal("invalid_input", `${oneLine(path.slice(0, 8).join(".")) || "The input"} ${problem}.`);
  };
  if (typeof value === "string" && !storable(value)) refuse(NOT_STORABLE);
  if (Number.isNaN(value)) refuse("has more digits than a JSON number keeps; round it, or send it as a string");
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    refuse("is above 2^53, where JSON numbers lose digits; send it as a string");
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (!storable(key)) refuse(`has a key that ${NOT_STORABLE}`);
    path.push(key);
    checkJson(child, path);
    path.pop();
  }
}

/** What is wrong with one field of an input, in words for a person. */
export interface FieldFault {
  /** Its path, such as `documents.2.title`. */
  field: string;
  message: string;
}

const MEASURES: Record<string, string> = { string: "characters", array: "entries" };
const FORMATS: Record<string, string> = {
  url: "must be a whole address, such as https://example.com",
  email: "must be an email address",
  date: "must be a date, such as 2026-09-30",
};
const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
};

/** In place of zod's own messages. A schema that has a message keeps it. */
function plainly(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return "is required";
  const bound = (side: string, limit: number | bigint, origin: string): string =>
    `must ${MEASURES[origin] ? "have" : "be"} at ${side} ${limit.toLocaleString("en")} ${MEASURES[origin] ?? ""}`.trim();
  switch (issue.code) {
    case "too_big":
      return bound("most", issue.maximum, issue.origin);
    case "too_small":
      return MEASURES[issue.origin] && issue.minimum === 1
        ? "must not be empty"
        : bound("least", issue.minimum, issue.origin);
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? "a set of names with values"}`;
    case "invalid_value":
      return `must be one of: ${issue.values.join(", ")}`;
    case "unrecognized_keys":
      return `has no setting called ${issue.keys.join(" or ")}`;
    default:
      return (issue.code === "invalid_format" && FORMATS[issue.format]) || "is not in the right form";
  }
}

const faultsIn = (error: z.ZodError | undefined): FieldFault[] =>
  (error?.issues ?? []).slice(0, 10).map(({ path, message }) => ({
    field: oneLine(path.join(".")).slice(0, 200),
    message: oneLine(message).slice(0, 400),
  }));

/** Parses at the edge; a failure is a refusal that names each field. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (parsed.success) return parsed.data;
  const problems = faultsIn(parsed.error).map(({ field, message }) => (field ? `${field}: ${message}` : message));
  throw new Refusal("invalid_input", `Invalid input. ${problems.join("; ")}.`, {
    field: parsed.error.issues[0]?.path.join("."),
    faults: faultsIn(schema.safeParse(input, { error: plainly }).error),
  });
}

export type Json = Record<string, unknown>;

export function isLoopback(hostname: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
}
