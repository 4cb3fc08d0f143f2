import { isDeepStrictEqual } from "node:util";
import { isRecord, MAX_SUGGESTION_TRIES } from "#core";
import type { Api } from "../api.ts";
import { Failure } from "../failure.ts";
import { shellLine } from "../terminal/shell.ts";
import { type Described, lookUp } from "./catalog.ts";
import { commandLine } from "./command-line.ts";
import { distance, flagFor, readFlags, valueAt, withValue } from "./flags.ts";
import { type Json, own, shapeOf } from "./schema.ts";

/** A call as it was typed. */
export interface Call {
  name: string;
  /** Undefined when the member has no such command. */
  command: Described | undefined;
  flags: string[];
  input: Json;
  /** Our own flags, which a suggestion keeps: one for a dry run must not be a real run. */
  after: string[];
}

interface Advice {
  suggestion: string;
  /** The flags whose values in the suggestion are not the caller's. */
  examplesFor?: string[];
  leftOut?: string[];
}

/** The input with one field replaced by the nearest value that the schema takes, or left out. */
function mended({ inputSchema: root, examples }: Described, input: Json, field: string): Json {
  const top = shapeOf(root, root);
  const parts = Object.hasOwn(top.properties, field) ? [field] : field.split(".");
  const path: string[] = [];
  let [shape, required] = [top, false];
  for (const key of parts) {
    if (path.length > 0 && !isRecord(valueAt(input, path))) break;
    path.push(key);
    [shape, required] = [shapeOf(own(shape.properties, key), root), shape.required.includes(key)];
  }
  const given = valueAt(input, path);
  const { minimum = -Infinity, maximum = Infinity, enum: choices = [] } = shape;
  const replacement = [
    typeof given === "number" ? Math.min(maximum, Math.max(minimum, given)) : undefined,
    choices.find((choice) => String(choice).toLowerCase() === String(given).toLowerCase()),
    ...(required ? examples.map((example) => valueAt(example, path)) : []),
    choices[0],
  ].find((value) => value !== undefined && !isDeepStrictEqual(value, given));
  return withValue(input, path, replacement);
}

/** Only an input that the server's dry run takes is suggested. */
async function passing(api: Api, command: Described, start: Json): Promise<Json | undefined> {
  let input = start;
  for (let tries = 0; tries < MAX_SUGGESTION_TRIES; tries++) {
    try {
      await api.call("POST /commands/:name/dry-run", { params: { name: command.name }, body: input });
      return input;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { field, suggestedInput } = error.details;
      const fallback = error.code === "invalid_input" ? command.examples[0] : undefined;
      const next = [suggestedInput, typeof field === "string" && mended(command, input, field), fallback]
        .filter(isRecord)
        .find((candidate) => !isDeepStrictEqual(candidate, input));
      if (!next) return undefined;
      input = next;
    }
  }
  return undefined;
}

async function repaired(api: Api, command: Described, { input, after }: Call): Promise<Advice | undefined> {
  const works = await passing(api, command, input);
  if (!works) return undefined;
  const shape = shapeOf(command.inputSchema, command.inputSchema);
  const changed = Object.keys(works).filter((field) => !isDeepStrictEqual(works[field], own(input, field)));
  const dropped = Object.keys(input).filter((field) => !Object.hasOwn(works, field));
  return {
    suggestion: commandLine(["run"], command, works, after),
    ...(dropped.length > 0 && { leftOut: dropped.map((field) => flagFor(field, shape)) }),
    ...(changed.length > 0 && { examplesFor: changed.map((field) => flagFor(field, shape)) }),
  };
}

/** Of the names that the server found alike, the one that is nearest in spelling. */
export function nearestName(name: string, { similar }: Failure["details"]): string | undefined {
  const names: string[] = Array.isArray(similar) ? similar : [];
  return names.toSorted((one, other) => distance(name, one) - distance(name, other))[0];
}

export function searchFor(name: string): string {
  return shellLine(["commands", "search", ...name.split(/[\W_]+/).filter(Boolean)]);
}

async function adviceOn(api: Api, call: Call, { code, details }: Failure): Promise<Advice | undefined> {
  const { name, command, flags, input } = call;
  if (command && code === "invalid_input") {
    return (await repaired(api, command, call)) ?? { suggestion: shellLine(["describe", name]) };
  }
  if (code === "policy_denied") {
    if (!command) return { suggestion: shellLine(["commands", "search"]) };
    return (await repaired(api, command, call)) ?? { suggestion: commandLine(["policy", "explain"], command, input) };
  }
  if (command || code !== "not_found") return undefined;
  const similar = nearestName(name, details);
  if (!similar) return { suggestion: searchFor(name) };
  const meant = await lookUp(api, similar);
  const guess = { ...call, input: readFlags(flags, meant.inputSchema, input).input };
  // Only a read is suggested in full: a guessed name must not be one paste away from changing something.
  const advice = meant.effect === "read" ? await repaired(api, meant, guess) : undefined;
  return advice ?? { suggestion: shellLine(["describe", similar]) };
}

/** The same failure, with a command line that works where one can be found. */
export async function withSuggestion(api: Api, call: Call, error: unknown): Promise<unknown> {
  if (!(error instanceof Failure)) return error;
  // A failure to find advice must not hide the failure that it is about.
  const advice = await adviceOn(api, call, error).catch(() => undefined);
  return new Failure(error.code, error.message, { ...error.details, ...advice });
}
