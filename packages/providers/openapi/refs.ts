import { unescape as unescapeUri } from "node:querystring";
import { type Json, MAX_SPEC_DEPTH, objectOf } from "#core";
import { own } from "./json.ts";

/** Thrown when one operation cannot become a command. The message says why. */
export class Unusable extends Error {}

/** What a `$ref` points at inside the document. Nothing is ever fetched or opened. */
export function target(document: Json, ref: string): unknown {
  if (!ref.startsWith("#/")) throw new Unusable(`The $ref "${ref}" points outside the document, and is not followed.`);
  const step = (at: unknown, token: string): unknown => {
    const key = token.replaceAll("~1", "/").replaceAll("~0", "~");
    return own(at, key) ?? own(at, unescapeUri(key));
  };
  const found = ref.split("/").slice(1).reduce(step, document);
  if (found === undefined || found === null) throw new Unusable(`The $ref "${ref}" points at nothing.`);
  return found;
}

/** An object, or the one at the end of its chain of `$ref`s. */
export function resolve(document: Json, value: unknown): Json {
  let object = objectOf(value);
  for (let hops = 0; typeof object.$ref === "string"; hops++) {
    const { $ref, ...beside } = object;
    if (hops === MAX_SPEC_DEPTH) throw new Unusable(`The $ref "${$ref}" leads only to itself.`);
    object = { ...objectOf(target(document, $ref as string)), ...beside };
  }
  return object;
}

/** Like `resolve`, but gives `{}` for a broken `$ref`. For parts that a call can do without. */
export function resolveOrEmpty(document: Json, value: unknown): Json {
  try {
    return resolve(document, value);
  } catch (error) {
    if (error instanceof Unusable) return {};
    throw error;
  }
}
