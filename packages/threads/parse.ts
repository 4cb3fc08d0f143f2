import { JSON_PIECE_CHARS, type Json, MAX_UPSTREAM_DEPTH } from "#core";
import { inTurns } from "./turns.ts";

/** Parses a piece of JSON that lies inside `depth` lists and objects. */
type Parse = (text: string, depth: number) => unknown;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'"\\,[]{}'].map((one) =>
  one.charCodeAt(0),
);
const SPACE = /[ \t\n\r]*/y;
const WORD = /[^ \t\n\r,\]}]*/y;

/** Finds where large JSON can be cut, and leaves all else to the parser that it is given. */
class PieceParser {
  #at = 0;

  constructor(
    private readonly text: string,
    private readonly parse: Parse,
  ) {}

  *whole(): Generator<void, unknown> {
    const value = yield* this.#value(0);
    if (this.#next() !== undefined) this.#fail();
    return value;
  }

  #fail(): never {
    throw new SyntaxError(`The JSON cannot be read at position ${this.#at}`);
  }

  #skip(pattern: RegExp): void {
    pattern.lastIndex = this.#at;
    if (pattern.test(this.text)) this.#at = pattern.lastIndex;
  }

  #next(): string | undefined {
    this.#skip(SPACE);
    return this.text[this.#at];
  }

  *#value(depth: number): Generator<void, unknown> {
    const first = this.#next();
    if (first === "[" || first === "{") return yield* this.#container(first, depth);
    if (first === '"') return yield* this.#string();
    const from = this.#at;
    this.#skip(WORD);
    return this.parse(this.text.slice(from, this.#at), depth);
  }

  *#string(): Generator<void, string> {
    const { text } = this;
    let value = "";
    for (this.#at += 1; text.charCodeAt(this.#at) !== QUOTE; yield) {
      if (this.#at >= text.length) this.#fail();
      const end = Math.min(this.#at + JSON_PIECE_CHARS, text.length);
      let at = this.#at;
      while (at < end && text.charCodeAt(at) !== QUOTE)
        at += text.charCodeAt(at) !== BACKSLASH ? 1 : text[at + 1] === "u" ? 6 : 2;
      value += JSON.parse(`"${text.slice(this.#at, at)}"`);
      this.#at = at;
    }
    this.#at += 1;
    return value;
  }

  /** Where the last member ends that lies wholly within the next piece, if one does. */
  #endOfMembers(): number | undefined {
    const { text } = this;
    const end = Math.min(this.#at + JSON_PIECE_CHARS, text.length);
    let last: number | undefined;
    for (let at = this.#at, depth = 0; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        for (at++; at < end && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
      } else if (code === OPEN_LIST || code === OPEN_OBJECT) depth++;
      else if ((code === CLOSE_LIST || code === CLOSE_OBJECT) && depth-- === 0) return at;
      else if (code === COMMA && depth === 0) last = at;
    }
    return last;
  }

  /** The next members of a list or an object, as a smaller one. */
  *#members(open: string, close: string, depth: number): Generator<void, unknown> {
    this.#next();
    const [from, end] = [this.#at, this.#endOfMembers()];
    if (end === from) this.#fail();
    if (end !== undefined) {
      this.#at = end;
      return this.parse(open + this.text.slice(from, end) + close, depth);
    }
    yield;
    if (open === "[") return [yield* this.#value(depth + 1)];
    const key = this.#next() === '"' ? yield* this.#string() : this.#fail();
    if (this.#next() !== ":") this.#fail();
    this.#at += 1;
    return { [key]: yield* this.#value(depth + 1) };
  }

  *#container(open: string, depth: number): Generator<void, unknown> {
    if (depth > 2 * MAX_UPSTREAM_DEPTH) this.#fail();
    const close = open === "[" ? "]" : "}";
    const whole: unknown[] | Json = open === "[" ? [] : {};
    this.#at += 1;
    for (let more = this.#next() !== close; more; yield) {
      const members = yield* this.#members(open, close, depth);
      if (Array.isArray(whole)) for (const item of members as unknown[]) whole.push(item);
      // Assigning would take a key named __proto__ for the prototype.
      else Object.defineProperties(whole, Object.getOwnPropertyDescriptors(members));
      more = this.#next() === ",";
      if (more) this.#at += 1;
    }
    if (this.#next() !== close) this.#fail();
    this.#at += 1;
    return whole;
  }
}

/** `JSON.parse` that lets other work run meanwhile. */
export async function parseInPieces(
  tenantId: string,
  text: string,
  parse: Parse = (piece) => JSON.parse(piece),
): Promise<unknown> {
  return text.length <= JSON_PIECE_CHARS ? parse(text, 0) : inTurns(tenantId, new PieceParser(text, parse).whole());
}
