import type { KeyDemand } from "#api";
import {
  digestOf,
  isRecord,
  type Json,
  listOf,
  MAX_DEFINITIONS_BYTES,
  MAX_INPUT_SCHEMA_BYTES,
  MAX_LABEL_CHARS,
  MAX_OPERATION_DESCRIPTION_CHARS,
  MAX_PROVIDER_COMMANDS,
  objectOf,
  oneLine,
  Refusal,
} from "#core";
import type { CommandDefinition, Definitions } from "../driver.ts";
import { inputOf } from "./arguments.ts";
import { own, textOf } from "./json.ts";
import { resolve, Unusable } from "./refs.ts";
import { resultOf } from "./result-schema.ts";
import { keyDemandsOf } from "./security.ts";
import { isDotSegment } from "./styles.ts";
import { swaggerServers, upgradeOperation } from "./swagger.ts";

const METHODS = ["get", "head", "post", "put", "patch", "delete", "options", "trace"];

export interface Spec {
  definitions: Definitions;
  /** The first server, with its variables' defaults. It may be relative to the description's own address. */
  serverUrl?: string;
  keyDemands: KeyDemand[];
}

interface Found {
  method: string;
  path: string;
  item: Json;
  operation: unknown;
}

const clip = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;

/** The operation's id. A missing or repeated one is made from the method and path, so order never matters. */
function keysOf(all: Found[]): string[] {
  const fold = (key: string): string => key.toLowerCase().replace(/[^a-z0-9]/g, "");
  const idOf = ({ operation }: Found): string => oneLine(textOf(objectOf(operation).operationId));
  const route = ({ method, path }: Found): string => `${method.toLowerCase()} ${path.replaceAll("{", "by {")}`;
  const apart = (keys: string[], further: (found: Found) => string): string[] => {
    const uses = new Map<string, number>();
    for (const key of keys) uses.set(fold(key), (uses.get(fold(key)) ?? 0) + 1);
    return keys.map((key, at) => (uses.get(fold(key)) === 1 ? key : `${key} ${further(all[at] as Found)}`));
  };
  const first = all.map((found) => (fold(idOf(found)) ? idOf(found) : route(found)));
  const second = apart(first, (found) => (fold(idOf(found)) ? route(found) : ""));
  return apart(second, ({ method, path }) => digestOf([method, path]).slice(0, 6)).map((key) =>
    key.replace(/[\s/{}]+/g, (gap) => (gap === "/" ? gap : "_")).replace(/^_|_$/g, ""),
  );
}

/** The operation in OpenAPI 3, with the parameters of its path that it does not override. */
function operationOf(document: Json, { item, operation }: Found): Json {
  if (!isRecord(operation)) throw new Unusable("It is not an object.");
  const parameters = new Map<string, Json>();
  for (const given of [...listOf(item.parameters), ...listOf(operation.parameters)]) {
    const parameter = resolve(document, given);
    const name = textOf(parameter.name);
    if (!name || !parameter.in) throw new Unusable('One of its parameters has no "name" or no "in".');
    parameters.set(`${parameter.in} ${parameter.in === "header" ? name.toLowerCase() : name}`, parameter);
  }
  const whole = { ...operation, parameters: [...parameters.values()] };
  return document.swagger ? upgradeOperation(document, whole) : whole;
}

function commandOf(document: Json, key: string, found: Found): CommandDefinition {
  const { method, path } = found;
  if (method === "TRACE") throw new Unusable("A TRACE would echo the credential.");
  if (!path.startsWith("/") || path.split(/[/\\]/).some(isDotSegment)) {
    throw new Unusable('Its path must begin with "/", and stay under the base URL.');
  }
  const operation = operationOf(document, found);
  const { inputSchema, binding } = inputOf(document, method, path.replace(/#.*/s, ""), operation);
  if (JSON.stringify(inputSchema).length > MAX_INPUT_SCHEMA_BYTES) {
    throw new Unusable(`Its input's schema is larger than ${MAX_INPUT_SCHEMA_BYTES} bytes.`);
  }
  const { accept, outputSchema } = resultOf(document, operation);
  const title = clip(oneLine(textOf(operation.summary)) || `${method} ${oneLine(path)}`, MAX_LABEL_CHARS);
  const description = `${operation.deprecated === true ? "Deprecated. " : ""}${textOf(operation.description) || title}`;
  const effect = method === "GET" || method === "HEAD" ? "read" : "consequential";
  const command = {
    key,
    title,
    description: clip(description, MAX_OPERATION_DESCRIPTION_CHARS),
    inputSchema,
    outputSchema,
    defaultEffect: effect,
    suggestedEffect: effect,
    keywords: [...listOf(operation.tags).map(textOf), method, path].join(" "),
    binding: { ...binding, accept },
  } as const;
  return { ...command, hash: digestOf(command) };
}

function serverOf(document: Json): string | undefined {
  const { url, variables } = objectOf(listOf(document.swagger ? swaggerServers(document) : document.servers)[0]);
  const fill = (whole: string, name: string): string => String(objectOf(own(variables, name)).default ?? whole);
  const filled = textOf(url).replace(/\{([^{}]+)\}/g, fill);
  return filled && !filled.includes("{") ? filled : undefined;
}

/** A command for each operation. One that cannot be used is listed with the reason, and the rest load. */
export function specOf(document: Json): Spec {
  const definitions: Definitions = { commands: [], prompts: [], templates: [], resources: false, skipped: [] };
  const attempt = <T>(key: string, read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      const reason = error instanceof Unusable ? error.message : `It is malformed: ${(error as Error).message}`;
      definitions.skipped.push({ key, reason: clip(oneLine(reason), MAX_LABEL_CHARS * 2) });
      return undefined;
    }
  };
  const all = Object.entries(objectOf(document.paths)).flatMap(([path, given]): Found[] => {
    const item = (!path.startsWith("x-") && attempt(path, () => resolve(document, given))) || {};
    const methods = METHODS.filter((method) => method in item);
    return methods.map((method) => ({ method: method.toUpperCase(), path, item, operation: item[method] }));
  });
  if (all.length > MAX_PROVIDER_COMMANDS) {
    throw new Refusal("too_large", `The description has more than ${MAX_PROVIDER_COMMANDS} operations. Split it.`);
  }
  let bytes = 0;
  for (const [at, key] of keysOf(all).entries()) {
    const command = attempt(key, () => commandOf(document, key, all[at] as Found));
    if (!command) continue;
    definitions.commands.push(command);
    bytes += Buffer.byteLength(JSON.stringify(command));
    if (bytes > MAX_DEFINITIONS_BYTES) {
      throw new Refusal("too_large", `The description's commands take over ${MAX_DEFINITIONS_BYTES} bytes. Split it.`);
    }
  }
  const keyDemands = keyDemandsOf(
    document,
    all.map(({ operation }) => operation),
  );
  return { definitions, serverUrl: serverOf(document), keyDemands };
}
