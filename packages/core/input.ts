import { z } from "zod";
import { oneLine } from "./fence.ts";
import { MAX_JSON_DEPTH, MAX_LABEL_CHARS } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Whether text has the form of our ids. Check this first: other text makes Postgres fail on a uuid column. */
export function isId(text: string): boolean {
  return UUID.test(text);
}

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

/** Parses at the edge; a failure is a refusal that names each field. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => oneLine(path.length > 0 ? `${path.join(".")}: ${message}` : message).slice(0, 400));
  throw new Refusal("invalid_input", `Invalid input. ${problems.join("; ")}.`, {
    field: parsed.error.issues[0]?.path.join("."),
  });
}

export type Json = Record<string, unknown>;

export function isLoopback(hostname: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
}
