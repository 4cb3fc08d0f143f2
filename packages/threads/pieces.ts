import { JSON_PIECE_CHARS, type Json } from "#core";
import { inTurn, inTurns } from "./turns.ts";

// What a value counts for beside its text.
const VALUE_CHARS = 8;

const isContainer = (value: unknown): value is Json => typeof value === "object" && value !== null;

/** Roughly the length of a value as JSON. It stops counting above `most`. */
function charsOf(value: unknown, most: number): number {
  if (!isContainer(value)) return VALUE_CHARS + (typeof value === "string" ? value.length : 0);
  let chars = VALUE_CHARS;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && chars <= most; at++) chars += charsOf(value[at], most - chars);
    return chars;
  }
  for (const key in value) {
    if (chars > most) break;
    chars += key.length + charsOf(value[key], most - chars - key.length);
  }
  return chars;
}

/** Whether a value is roughly no longer than this as JSON. Finding out costs no more for a longer one. */
export function isWithin(value: unknown, chars: number): boolean {
  try {
    return charsOf(value, chars) <= chars;
  } catch (error) {
    // It is nested too deeply to be measured.
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Splits a list or an object into smaller ones. A member that is too large for a piece comes alone, as `large`. */
function* groupsOf(whole: Json): Generator<{ group: Json; large?: string }> {
  const keys = Array.isArray(whole) ? undefined : Object.keys(whole);
  const { length } = keys ?? (whole as unknown as unknown[]);
  const group = (from: number, to: number): Json =>
    keys
      ? Object.fromEntries(keys.slice(from, to).map((key) => [key, whole[key]]))
      : ((whole as unknown as unknown[]).slice(from, to) as unknown as Json);
  let [from, chars] = [0, 0];
  for (let at = 0; at < length; at++) {
    const own = charsOf(whole[keys?.[at] ?? at], JSON_PIECE_CHARS);
    if (chars + own > JSON_PIECE_CHARS && at > from) {
      yield { group: group(from, at) };
      [from, chars] = [at, 0];
    }
    if (own <= JSON_PIECE_CHARS) chars += own + (keys?.[at]?.length ?? 0);
    else yield { group: group(from, ++from), large: keys?.[at] ?? "0" };
  }
  if (from < length) yield { group: group(from, length) };
}

/** The text of `JSON.stringify`, in pieces that are each quick to make. */
export function* piecesOf(value: unknown): Generator<string> {
  if (isWithin(value, JSON_PIECE_CHARS) || (isContainer(value) && typeof value.toJSON === "function")) {
    yield JSON.stringify(value);
  } else if (typeof value === "string") {
    yield '"';
    for (let from = 0, to = 0; from < value.length; from = to) {
      to = from + JSON_PIECE_CHARS;
      if ((value.codePointAt(to - 1) ?? 0) > 0xffff) to += 1;
      yield JSON.stringify(value.slice(from, to)).slice(1, -1);
    }
    yield '"';
  } else {
    const isList = Array.isArray(value);
    let comma = "";
    yield isList ? "[" : "{";
    for (const { group, large } of groupsOf(value as Json)) {
      const text = large === undefined ? JSON.stringify(group).slice(1, -1) : isList ? "" : `${JSON.stringify(large)}:`;
      if (text === "" && large === undefined) continue;
      yield comma + text;
      comma = ",";
      if (large !== undefined) yield* piecesOf(group[large]);
    }
    yield isList ? "]" : "}";
  }
}

function* joined(value: unknown): Generator<void, string> {
  let text = "";
  for (const piece of piecesOf(value)) {
    text += piece;
    yield;
  }
  return text;
}

/** `JSON.stringify` that lets other work run meanwhile. */
export async function stringifyInPieces(tenantId: string, value: object): Promise<string> {
  return isWithin(value, JSON_PIECE_CHARS) ? JSON.stringify(value) : inTurns(tenantId, joined(value));
}

function* encoded(value: unknown): Generator<void, Buffer[]> {
  const pieces: Buffer[] = [];
  for (const piece of piecesOf(value)) {
    pieces.push(Buffer.from(piece));
    yield;
  }
  return pieces;
}

/** JSON to send. A large value comes as bytes, because sending a long string would encode all of it at once. */
export async function encodeInPieces(tenantId: string, value: object): Promise<string | Buffer> {
  if (isWithin(value, JSON_PIECE_CHARS)) return JSON.stringify(value);
  const pieces = await inTurns(tenantId, encoded(value));
  return inTurn(tenantId, () => Buffer.concat(pieces));
}

type Change = <T>(part: T, depth: number) => T;

function* changed(value: unknown, change: Change, depth: number): Generator<void, unknown> {
  if (!isContainer(value) || isWithin(value, JSON_PIECE_CHARS)) return change(value, depth);
  const isList = Array.isArray(value);
  const groups: Json[] = [];
  let isSame = true;
  for (const { group, large } of groupsOf(value)) {
    let next = group;
    if (large === undefined) next = change(group, depth);
    else {
      const [key = large] = isList ? [] : Object.keys(change({ [large]: null }, depth));
      const member = yield* changed(group[large], change, depth + 1);
      if (key !== large || member !== group[large]) next = (isList ? [member] : { [key]: member }) as Json;
    }
    groups.push(next);
    isSame &&= next === group;
    yield;
  }
  if (isSame) return value;
  return isList ? groups.flat() : Object.fromEntries(groups.flatMap((group) => Object.entries(group)));
}

/**
 * Applies `change` to a value or, if that is large, to a few members of its lists and objects at a time. Where `change`
 * gives back what it was given, nothing is copied.
 */
export async function changeInPieces<T>(tenantId: string, value: T, change: Change): Promise<T> {
  if (isWithin(value, JSON_PIECE_CHARS)) return change(value, 0);
  return inTurns(tenantId, changed(value, change, 0)) as Promise<T>;
}
