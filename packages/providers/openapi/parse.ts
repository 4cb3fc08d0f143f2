import { parse as parseYaml } from "yaml";
import {
  isRecord,
  type Json,
  MAX_SPEC_ALIASES,
  MAX_SPEC_DEPTH,
  MAX_SPEC_VALUES,
  objectOf,
  oneLine,
  Refusal,
} from "#core";

const tooDeep = (): Refusal =>
  new Refusal("too_large", `The description is nested more than ${MAX_SPEC_DEPTH} levels deep, or holds itself.`);

function parseText(text: string): unknown {
  const isJson = /^\s*\{\s*"/.test(text);
  try {
    if (isJson) return JSON.parse(text);
    const plainData = { schema: "core", resolveKnownTags: false, merge: true, uniqueKeys: false };
    return parseYaml(text, { ...plainData, maxAliasCount: MAX_SPEC_ALIASES, logLevel: "error" });
  } catch (error) {
    const cause = oneLine(String((error as Error).message).split(/:?\n/)[0] ?? "").slice(0, 200);
    if (cause.includes("call stack")) throw tooDeep();
    if (cause.includes("alias count")) throw new Refusal("too_large", "The description's YAML aliases expand too far.");
    throw new Refusal("invalid_input", `The description is not valid ${isJson ? "JSON" : "YAML"}: ${cause}.`);
  }
}

/** Copies a parsed description into a bounded tree, with YAML aliases expanded, that Postgres and RFC 8785 accept. */
function storable(parsed: unknown): unknown {
  let values = 0;
  const clean = (text: string): string => text.replaceAll("\0", "").toWellFormed();
  const copy = (value: unknown, depth: number): unknown => {
    if (depth > MAX_SPEC_DEPTH) throw tooDeep();
    if (++values > MAX_SPEC_VALUES) {
      throw new Refusal("too_large", `The description holds more than ${MAX_SPEC_VALUES} values. Split it.`);
    }
    if (typeof value === "string") return clean(value);
    if (typeof value === "number") return Number.isFinite(value) ? value : null;
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [clean(key), copy(item, depth + 1)]));
  };
  return copy(parsed, 0);
}

/** A Swagger 2.0 or OpenAPI 3 document from its JSON or YAML. */
export function parseDocument(text: string): Json {
  const document = objectOf(storable(parseText(text.replace(/^\uFEFF/, ""))));
  // Unquoted in YAML, a version is a number.
  if (!/^3(\.|$)/.test(String(document.openapi)) && !/^2(\.0|$)/.test(String(document.swagger))) {
    throw new Refusal("invalid_input", 'This is no API description: it has neither "openapi: 3.x" nor "swagger: 2.0".');
  }
  if (!isRecord(document.paths)) throw new Refusal("invalid_input", 'The description has no "paths" to call.');
  return document;
}
