import { isRecord } from "#core";
import { inertLine } from "../terminal/inert.ts";
import { table } from "../terminal/layout.ts";
import { type Answer, tell } from "../terminal/print.ts";
import { valueAt } from "./flags.ts";
import type { Json } from "./schema.ts";

function picked(value: unknown, paths: string[][]): unknown {
  if (paths.some((path) => path.length === 0)) return value;
  if (Array.isArray(value)) return value.map((item) => picked(item, paths));
  if (!isRecord(value)) return value;
  const keys = [...new Set(paths.map(([key = ""]) => key))].filter((key) => Object.hasOwn(value, key));
  const under = (key: string): string[][] => paths.filter(([first]) => first === key).map((path) => path.slice(1));
  return Object.fromEntries(keys.map((key) => [key, picked(value[key], under(key))]));
}

/** The key of the one list of records that an answer such as `{items, total}` wraps, if the fields are theirs. */
function listKey(data: unknown, paths: string[][]): string | undefined {
  if (!isRecord(data) || paths.every(([key = ""]) => Object.hasOwn(data, key))) return undefined;
  const lists = Object.entries(data).filter(([, value]) => Array.isArray(value) && value.every(isRecord));
  const holds = (list: unknown): boolean =>
    (list as Json[]).some((record) => paths.some(([key = ""]) => Object.hasOwn(record, key)));
  const ownsNone = !paths.some(([key = ""]) => Object.hasOwn(data, key));
  const [only] = lists.length === 1 ? lists : [];
  return only && (ownsNone || holds(only[1])) ? only[0] : undefined;
}

const cell = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function narrowed(data: unknown, fields: string[]): { data: unknown; text: string } {
  const paths = fields.map((field) => field.split("."));
  const key = listKey(data, paths);
  const records = key === undefined ? data : (data as Json)[key];
  const present = new Set([records].flat().flatMap((record) => (isRecord(record) ? Object.keys(record) : [])));
  const absent = paths.filter(([first = ""]) => !present.has(first)).map((path) => path.join("."));
  // Only a warning, because the command has already run.
  if (absent.length > 0 && present.size > 0) {
    tell(inertLine(`No record has ${absent.join(", ")}. The fields are: ${[...present].join(", ")}`));
  }
  const kept = picked(records, paths);
  const row = (record: unknown): string[] =>
    paths.map((path) => cell(valueAt(record, path) ?? valueAt(record, path.slice(0, 1))));
  return {
    data: key === undefined ? kept : { ...(data as Json), [key]: kept },
    text: Array.isArray(kept) ? table(fields, kept.map(row), "There are no records.") : JSON.stringify(kept, null, 2),
  };
}

function blockText(block: Json): string {
  if (typeof block.text === "string") return block.text;
  return typeof block.data === "string"
    ? `[${block.type}, ${block.mimeType}: --json gives its bytes]`
    : JSON.stringify(block, null, 2);
}

/** JSON is the whole answer. Text is the part that a person wants: a service's body, or a tool's content. */
export function present(output: Json, fromProvider: boolean, fields: string[]): Answer {
  const key = fromProvider ? ["structuredContent", "body"].find((name) => (output[name] ?? null) !== null) : undefined;
  if (fromProvider && key === undefined && ("status" in output || "content" in output)) {
    if (fields.length > 0) tell("This result has no fields to choose from.");
    const { content, status } = output;
    const text = Array.isArray(content) ? content.map(blockText).join("\n") : `The service answered ${status}.`;
    return { json: output, text };
  }
  const whole = key === undefined ? output : output[key];
  if (fields.length === 0 || typeof whole === "string") {
    return { json: output, text: typeof whole === "string" ? whole : JSON.stringify(whole, null, 2) };
  }
  const { data, text } = narrowed(whole, fields);
  // A tool's content repeats its structured content in full.
  const { content, ...rest } = output;
  return { json: key === undefined ? data : { ...rest, [key]: data }, text };
}
