import { Refusal, sha256 } from "#core";
import type { AcceptedDefinition, DefinitionOutline, Kind } from "./record.ts";
import { exposedUri } from "./uris.ts";

// The shortest limit that a host puts on a name, and the names that MCP itself allows.
const MAX_TOOL_NAME_CHARS = 64;
const MCP_NAME = /^[\w.-]{1,128}$/;

/** Names in use, for each kind. `ours` are those that Countersign uses or reserves. */
export interface Taken {
  ours: Record<Kind, Set<string>>;
  others: Record<Kind, Set<string>>;
}

function snakeCase(key: string): string {
  const words = key
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2");
  return words
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "");
}

function plainName(namespace: string, { kind, key }: DefinitionOutline): string {
  if (kind === "template") return exposedUri(namespace, key);
  if (namespace === "") return MCP_NAME.test(key) ? key : snakeCase(key);
  return `${namespace}_${/^[a-z0-9_-]+$/.test(key) ? key : snakeCase(key)}`;
}

export function refuseName(name: string, whose: string): never {
  throw new Refusal(
    "conflict",
    `The name ${name} is ${whose}. Give the provider a namespace, or the command another name in names.`,
    { forPeople: `The name ${name} is ${whose}. Give the provider a namespace, or the command another name.` },
  );
}

/** An entry keeps the name that it had. A new one that is too long or taken ends in a hash of its key. */
export function nameEntries(
  namespace: string,
  outline: DefinitionOutline[],
  earlier: AcceptedDefinition[],
  chosen: Record<string, string>,
  taken: Taken,
): AcceptedDefinition[] {
  const id = ({ kind, key }: DefinitionOutline): string => `${kind} ${key}`;
  const present = new Set(outline.map(id));
  const names = new Map(earlier.filter((entry) => present.has(id(entry))).map((entry) => [id(entry), entry.givenName]));
  const used = new Set([
    ...[...names].map(([key, name]) => `${key.split(" ")[0]} ${name}`),
    ...Object.values(chosen).map((name) => `command ${name}`),
  ]);
  const isExact = (one: DefinitionOutline): number => Number(plainName(namespace, one).endsWith(one.key));
  const fresh = outline
    .filter((one) => !names.has(id(one)))
    .sort((a, b) => isExact(b) - isExact(a) || (a.key < b.key ? -1 : 1));
  for (const one of fresh) {
    const { kind, key } = one;
    let name = plainName(namespace, one);
    if (kind !== "template") {
      const renamed = kind === "command" && Object.hasOwn(chosen, key) ? chosen[key] : undefined;
      if (!renamed && taken.ours[kind].has(name)) refuseName(name, "one of Countersign's own");
      if (!renamed && namespace === "" && taken.others[kind].has(name)) refuseName(name, "another provider's");
      const unfit = name !== key && (name.length > MAX_TOOL_NAME_CHARS || snakeCase(key) === "");
      const inUse = taken.others[kind].has(name) || (used.has(`${kind} ${name}`) && renamed !== name);
      if (unfit || inUse)
        name = `${name.slice(0, MAX_TOOL_NAME_CHARS - 9)}_${sha256(`${namespace} ${key}`).slice(0, 8)}`;
    }
    used.add(`${kind} ${name}`);
    names.set(id(one), name);
  }
  return outline.map((one) => ({ ...one, givenName: names.get(id(one)) as string, heldBack: false }));
}
