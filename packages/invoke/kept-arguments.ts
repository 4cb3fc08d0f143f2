import {
  isRecord,
  type Json,
  MAX_KEPT_ARGUMENT_CHARS,
  MAX_KEPT_DEPTH,
  MAX_KEPT_STRING_CHARS,
  type Principal,
  toStorable,
} from "#core";
import { readSetting } from "#identity";
import type { Ledger } from "#ledger";
import type { PolicyEvaluator } from "#policy";

const BLANK = "[blanked]";
const CUT = "[cut]";

/** `api_key`, `API-Key` and `apiKey` are one field. Of a path such as `card.number`, the last name counts. */
export const fieldKey = (name: string): string =>
  name
    .slice(name.lastIndexOf(".") + 1)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

const SECRET =
  /(password|passwd|passphrase|secret|token|(api|access|private|secret)key|authorization|cookie|credentials?)$/;

// An OpenAPI operation's arguments of one name are told apart by such a prefix.
const PLACE = /^(path|query|header|cookie|body)_/;

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A copy for the record of a call: with these fields and secrets blanked, and cut to size. Its work is bounded too. */
export function blanked(input: Json, fields: readonly string[]): Json {
  const keys = new Set(fields.map(fieldKey));
  const isBlanked = (name: string): boolean =>
    [name, name.replace(PLACE, ""), ...name.split(/[.[\]]/)].some((one) => {
      const key = fieldKey(one);
      return key !== "" && (keys.has(key) || SECRET.test(key));
    });
  let room = MAX_KEPT_ARGUMENT_CHARS;

  function text(whole: string): string {
    const kept = whole.slice(0, Math.max(0, Math.min(room, MAX_KEPT_STRING_CHARS)));
    room -= kept.length;
    return toStorable(kept) + (kept.length < whole.length ? CUT : "");
  }

  function string(value: string, depth: number): string {
    if (!/^\s*(\{\s*"|\[\s*[[{]|\[\s*["\d-][^{]*\{\s*")/.test(value.slice(0, MAX_KEPT_STRING_CHARS)))
      return text(value);
    // Fields can lie in JSON that is given as text. What cannot be looked into is not kept.
    const inner = value.length <= MAX_KEPT_ARGUMENT_CHARS ? parsed(value) : undefined;
    return inner === undefined ? CUT : JSON.stringify(copy(inner, depth + 1));
  }

  function entries(value: Json, depth: number): [string, unknown][] {
    // A list of headers or variables names each field in a value.
    const isPair = [value.name, value.Name, value.key, value.Key].some(
      (name) => typeof name === "string" && isBlanked(name.slice(0, 200)),
    );
    const kept: [string, unknown][] = [];
    for (const name in value) {
      if (room <= 0) return [...kept, [CUT, CUT]];
      const hides = name.length > MAX_KEPT_STRING_CHARS || isBlanked(name) || (isPair && /^values?$/i.test(name));
      kept.push([text(name), copy(hides ? BLANK : value[name], depth + 1)]);
    }
    return kept;
  }

  function copy(value: unknown, depth: number): unknown {
    room -= 8;
    if (depth > MAX_KEPT_DEPTH) return CUT;
    if (typeof value === "string") return value === BLANK ? BLANK : string(value, depth);
    if (isRecord(value)) return Object.fromEntries(entries(value, depth));
    if (!Array.isArray(value)) return value;
    const items: unknown[] = [];
    for (const item of value) {
      if (room <= 0) return [...items, CUT];
      items.push(copy(item, depth + 1));
    }
    return items;
  }

  return copy(input, 0) as Json;
}

/** Auditors and the SIEM are outside the provider's policy, so a field that it hides from anyone is blanked too. */
export async function argumentsToKeep(
  ledger: Ledger,
  by: Principal,
  policy: PolicyEvaluator,
  input: unknown,
): Promise<Json | undefined> {
  const { keep, blank } = await ledger.cached(by, "call-arguments", (tx) => readSetting(tx, "call-arguments"));
  return keep && isRecord(input) ? blanked(input, [...blank, ...policy.hiddenFields]) : undefined;
}
