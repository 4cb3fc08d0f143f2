// Picks the arguments that tell one call from the next, and writes each so that it cannot pass for another.
import { isRecord } from "#core";
import { quoted } from "./escape.ts";
import { type Field, itemOf, propertyOf, requiredNames, wordsOf } from "./field.ts";
import { holdsSecret, withheldAs } from "./withheld.ts";

const WHOLE_CHARS = 72;
const WHOLE_CONTENT_CHARS = 32;
const LINE_CHARS = 160;
const ITEM_CHARS = 40;
const ITEMS_SHOWN = 3;
const MOST_DEPTH = 4;
const MOST_FIELDS = 200;
/** How much of each end of a text is searched for a secret. No more than this is ever shown. */
const SEARCHED_CHARS = 2_000;

const PLACE = /(^| )(path|paths|file|files|filename|dir|directory|folder|source|destination|url|uri)$/;
const CONTENT = /(^| )(content|contents|body|data|base64|html|bytes|patch|diff|spec)$/;

/** The kinds of argument that say most about a call, best first. */
const TELLING = [
  PLACE,
  /(^| )(amount|total|price|sum|cents)( |$)/,
  /(^| )currency$/,
  /(^| )(to|payee|recipients?|beneficiary|creditor|vendor|customer|account|iban)( |$)/,
  /(^| )(command|query|sql|action|period|owner|repo|repository|table|channel|email|member)$/,
  /(^| )(name|title|subject|slug|key|id|number|tag|branch|version)$/,
];

const count = (number: number): string => number.toLocaleString("en");

/** Marks of a cut stand outside the quotation marks, where no value can put them. */
function textOf(text: string, name: string): string {
  const size = `(${count(Buffer.byteLength(text))} bytes)`;
  const isPlace = !text.includes("\n") && (PLACE.test(name) || /^\S*[/\\@]\S*$/.test(text.slice(0, SEARCHED_CHARS)));
  if (CONTENT.test(name) && text.length > WHOLE_CONTENT_CHARS) return size;
  const [start, end] = [text.slice(0, SEARCHED_CHARS), text.slice(-SEARCHED_CHARS)];
  if (holdsSecret(start) || holdsSecret(end)) return "(secret)";
  const [first, last] = [[...start], [...end]];
  if (first.length <= WHOLE_CHARS) return quoted(text);
  if (isPlace) return `${quoted(first.slice(0, 16).join(""))}…${quoted(last.slice(-52).join(""))}`;
  return `${quoted(first.slice(0, 48).join(""))}… ${size}`;
}

const keyOf = (key: string): string => (/^[\w$-]{1,40}$/.test(key) && !holdsSecret(key) ? key : textOf(key, ""));

interface Leaf {
  field: Field;
  rank: number;
}

/** Writes the arguments of one command's calls. `hidden` holds the fields that policy hides. */
export class ArgumentWriter {
  constructor(
    private readonly command: string,
    private readonly hidden: string[],
  ) {}

  value(field: Field, depth = 0): string {
    const { value, path } = field;
    const withheld = withheldAs(field, this.command, this.hidden);
    if (withheld) return withheld;
    if (typeof value === "string") return textOf(value, wordsOf(path.at(-1) ?? ""));
    if (Array.isArray(value)) return this.list(value.length, (at) => this.value(itemOf(field, at), depth + 1), depth);
    if (!isRecord(value)) return String(value);
    return depth > 1 ? "{…}" : `{${this.fields(field, ITEM_CHARS, depth + 1)}}`;
  }

  list(length: number, write: (at: number) => string, depth = 0): string {
    if (depth > 1 && length > 0) return `(${count(length)} ${length === 1 ? "item" : "items"})`;
    const items = withinRoom(Math.min(length, ITEMS_SHOWN), write, WHOLE_CHARS);
    return `[${withRest(items, length)}]`;
  }

  /** An object's fields, the most telling first, and the number of those that found no room. */
  fields(object: Field, room = LINE_CHARS, depth = 0): string {
    const leaves = this.#leaves(object, []).sort((one, other) => one.rank - other.rank);
    const write = (at: number): string => {
      const { field } = leaves[at] as Leaf;
      return `${field.path.slice(object.path.length).map(keyOf).join(".")}: ${this.value(field, depth)}`;
    };
    return withRest(withinRoom(leaves.length, write, room), leaves.length);
  }

  #leaves(object: Field, found: Leaf[]): Leaf[] {
    const required = requiredNames(object);
    for (const key of Object.keys(object.value as object)) {
      const place = required.includes(key) ? Math.min(required.indexOf(key), 98) : 99;
      // Past this bound a field is only counted.
      if (found.length >= MOST_FIELDS && place === 99) {
        found.push({ field: { ...object, path: [...object.path, key], value: [] }, rank: Number.MAX_VALUE });
        continue;
      }
      const field = propertyOf(object, key);
      const { value, path } = field;
      const isWithheld = withheldAs(field, this.command, this.hidden) !== undefined;
      if (!isWithheld && isRecord(value) && Object.keys(value).length > 0 && path.length < MOST_DEPTH)
        this.#leaves(field, found);
      else found.push({ field, rank: (isWithheld ? TELLING.length + 3 : kindOf(field)) * 100 + place });
    }
    return found;
  }
}

function kindOf({ path, value }: Field): number {
  if (value === null || (typeof value === "object" && Object.keys(value).length === 0)) return TELLING.length + 2;
  const name = wordsOf(path.slice(-2).join(" ").slice(-200));
  const telling = typeof value === "boolean" ? -1 : TELLING.findIndex((pattern) => pattern.test(name));
  if (telling >= 0) return telling;
  return CONTENT.test(name) ? TELLING.length + 1 : TELLING.length;
}

/** Writes parts until they fill the room. The first is always written. */
function withinRoom(length: number, write: (at: number) => string, room: number): string[] {
  const parts: string[] = [];
  for (let used = 0; parts.length < length && used < room; used += (parts.at(-1)?.length ?? 0) + 2)
    parts.push(write(parts.length));
  return parts;
}

const withRest = (parts: string[], length: number): string =>
  [...parts, ...(length > parts.length ? [`+${count(length - parts.length)} more`] : [])].join(", ");
