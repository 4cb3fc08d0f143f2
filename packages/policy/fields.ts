import { isLosslessNumber, parse, stringify } from "lossless-json";
import type { PolicyRule } from "#api";
import type { Json } from "#core";
import { maskedError } from "./error-words.ts";

const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isLosslessNumber(value);

/** Paths are lower case, each name after a dot. A field matches at any depth. */
const below = (path: string, key: string): string => `${path}.${key.toLowerCase()}`;
const matching = (fields: string[], path: string): string | undefined =>
  fields.find((field) => path.endsWith(below("", field)));

const wordsOf = (text: string): string =>
  ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, " ")
    .trim()} `;

/** The first of `fields` that an input sets or, with `inText`, names in a string, such as a filter. */
export function askedField(value: unknown, fields: string[], inText: boolean, path = ""): string | undefined {
  if (fields.length === 0) return undefined;
  if (typeof value === "string" && inText) {
    const words = wordsOf(value);
    return fields.find((field) => words.includes(wordsOf(field)));
  }
  if (!isContainer(value)) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const inner = Array.isArray(value) ? path : below(path, key);
    // Arguments of one name in two parts of an HTTP request are told apart by such a prefix.
    const onWire = path === "" ? key.replace(/^(path|query|header|cookie|body)_/, "") : key;
    const field =
      matching(fields, inner) ??
      (onWire === key ? undefined : askedField({ [onWire]: item }, fields, inText)) ??
      askedField(key, fields, inText) ??
      askedField(item, fields, inText, inner);
    if (field) return field;
  }
  return undefined;
}

export function longestList(value: unknown): number {
  if (!isContainer(value)) return 0;
  const own = Array.isArray(value) ? value.length : 0;
  return Object.values(value).reduce((most: number, item) => Math.max(most, longestList(item)), own);
}

function parsed(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as object;
  } catch {
    return undefined;
  }
}

/** Removes from one answer the fields and rows that the rules hide. Only JSON can be filtered by field. */
export class Filter {
  /** Set once a list has been cut. */
  truncated: { rule: string; rows: number } | undefined;
  readonly #hidden: string[];
  /** Texts that were withheld. Servers often repeat the same text in their structured content. */
  readonly #prose = new Set<string>();
  readonly #shortest: PolicyRule | undefined;
  /** The message that replaces content which is not JSON. Set only if a rule limits fields. */
  readonly withheld: string | undefined;

  /** `failedInput` is the input of the call, if the answer says that it failed. */
  constructor(
    private readonly rules: PolicyRule[],
    private readonly failedInput?: Json,
  ) {
    this.#hidden = rules.flatMap(({ hideFields = [] }) => hideFields);
    [this.#shortest] = rules.filter(({ maxRows }) => maxRows).sort((a, b) => Number(a.maxRows) - Number(b.maxRows));
    const aboutFields = rules.find(({ hideFields, onlyFields }) => hideFields?.length || onlyFields);
    this.withheld = aboutFields && `Withheld: the rule "${aboutFields.name}" limits fields, and this is not JSON.`;
  }

  json(value: unknown): unknown {
    if (typeof value === "string") return this.text(value);
    const lists = this.rules.flatMap(({ onlyFields }) => (onlyFields ? [onlyFields] : []));
    return this.#walk(value, "", lists) ?? (isContainer(value) ? {} : null);
  }

  text(text: string): string {
    const value = parsed(text);
    if (value) return stringify(this.json(value)) as string;
    if (!this.withheld) return text;
    this.#prose.add(text);
    if (!this.failedInput || askedField(text, this.#hidden, true)) return this.withheld;
    return `${this.withheld} The error, with … for each word that could be data: ${maskedError(text, this.failedInput)}`;
  }

  /** Filters an MCP content block, or one of a resource's contents. */
  content(block: Json): Json {
    if (isContainer(block.resource)) return { type: block.type, resource: this.content(block.resource as Json) };
    const { type, uri, mimeType, text } = block;
    if (typeof text === "string") return { type, uri, mimeType, text: this.text(text) };
    if (!this.withheld) return block;
    return type ? { type: "text", text: this.withheld } : { uri, text: this.withheld };
  }

  /** `unmet` holds each `onlyFields` list that no ancestor of this value has matched. */
  #walk(value: unknown, path: string, unmet: string[][]): unknown {
    if (Array.isArray(value)) {
      const { name: rule = "", maxRows: rows = Infinity } = this.#shortest ?? {};
      if (value.length > rows) this.truncated = { rule, rows };
      const items = value.slice(0, rows).map((item) => this.#walk(item, path, unmet));
      const kept = items.filter((item) => item !== undefined);
      return kept.length === 0 && value.length > 0 && path !== "" ? undefined : kept;
    }
    if (!isContainer(value)) {
      if (this.#prose.has(value as string)) return unmet.length > 0 ? undefined : this.withheld;
      // Servers often put JSON inside a string.
      const inner = typeof value === "string" ? parsed(value) : undefined;
      return inner ? stringify(this.#walk(inner, path, unmet)) : unmet.length > 0 ? undefined : value;
    }
    const entries = Object.entries(value).flatMap(([key, item]) => {
      const inner = below(path, key);
      if (matching(this.#hidden, inner)) return [];
      const kept = this.#walk(
        item,
        inner,
        unmet.filter((fields) => !matching(fields, inner)),
      );
      return kept === undefined ? [] : [[key, kept]];
    });
    return entries.length === 0 && unmet.length > 0 ? undefined : Object.fromEntries(entries);
  }
}
