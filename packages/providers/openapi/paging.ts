import type { ServicePaging } from "#api";
import { type Json, objectOf } from "#core";
import type { CommandDefinition } from "../driver.ts";
import { bindingOf, type Field } from "./binding.ts";
import { own } from "./json.ts";
import { fold, type PageSigns, signsOf } from "./page-signs.ts";

const CURSOR =
  /^((page|next|start)?cursor|(next)?(page|pagination|continuation|skip)token|nexttoken|continue|continuation|marker|(page|starting)?after)$/;
const BEFORE = /^(page|ending)?before$/;
const OFFSET = /^((page)?offset|skip|start(at|index)?)$/;
const PAGE = /^page(number|num|no|index)?$/;
const SIZE = /^((page)?limit|perpage|(page)?size|maxresults|count|top|take)$/;

const isLink = (next: unknown): next is string => typeof next === "string" && /^(https?:\/\/|[/?].*=[^=])/.test(next);

/** The value at a path such as `body.data.-1.id`. A key may itself hold dots, as `@odata.nextLink` does. */
function valueAt(value: unknown, path: string): unknown {
  if (own(value, path) !== undefined) return own(value, path);
  const [step = "", ...rest] = path.split(".");
  const inner = Array.isArray(value) && step === "-1" ? value.at(-1) : own(value, step);
  return rest.length === 0 || inner === undefined ? inner : valueAt(inner, rest.join("."));
}

/** `incomplete` when the service has more, and no input of this command asks for it. */
export type Continuation = { next?: Json; incomplete?: true };

type Answer = { headers: Headers; body: unknown };

/** RFC 8288. Gives null if the header has paging links but no next one. */
function nextLink(header: string | null): string | null | undefined {
  const links = Array.from((header ?? "").matchAll(/<([^<>]*)>([^<]*)/g), ([, url, rest = ""]) => {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(rest) ?? [];
    return { url, relations: (quoted ?? bare ?? "").toLowerCase().split(/\s+/) };
  });
  const having = (...wanted: string[]) => links.find(({ relations }) => relations.some((it) => wanted.includes(it)));
  return having("next")?.url ?? (having("prev", "previous", "first", "last") ? null : undefined);
}

class Page {
  readonly #fields: Field[];

  constructor(
    readonly command: CommandDefinition,
    readonly input: Json,
    readonly url: URL,
  ) {
    this.#fields = bindingOf(command).fields.filter((field) => field.in !== "path");
  }

  #field(names: RegExp): Field | undefined {
    return this.#fields.find(({ name }) => names.test(fold(name)));
  }

  #schema(field: Field): Json {
    return objectOf(own(this.command.inputSchema.properties, field.argument));
  }

  #number(field: Field | undefined): number | undefined {
    const value = Number((field && (own(this.input, field.argument) ?? this.#schema(field).default)) ?? undefined);
    return Number.isFinite(value) ? value : undefined;
  }

  #typed(field: Field, value: unknown): unknown {
    const types = [this.#schema(field).type ?? typeof value].flat();
    const text = String(value);
    if (types.includes("boolean") && /^(true|false)$/.test(text)) return text === "true";
    const numeric = types.includes("integer") || types.includes("number");
    return numeric && String(Number(text)) === text && Math.abs(Number(text)) < 2 ** 53 ? Number(text) : text;
  }

  /** The next page's input. If it equals this page's, the list is reported as incomplete. */
  #with(changes: [Field, unknown][], base = this.input): Continuation {
    const typed = changes.map(([field, value]): [string, unknown] => [field.argument, this.#typed(field, value)]);
    const moved = typed.some(([argument, value]) => value !== own(this.input, argument));
    return moved ? { next: { ...base, ...Object.fromEntries(typed) } } : { incomplete: true };
  }

  /** A cursor replaces what says where a list begins. Kubernetes refuses `continue` beside a `resourceVersion`. */
  #withCursor(cursor: Field, value: unknown): Continuation {
    const replaced = cursor.name === "continue" ? /^resourceversion(match)?$/ : /^endingbefore$/;
    const stale = this.#fields.filter(({ name }) => replaced.test(fold(name)));
    const kept = Object.entries(this.input).filter(([name]) => !stale.some(({ argument }) => argument === name));
    return this.#with([[cursor, value]], Object.fromEntries(kept));
  }

  /** Pages by the ids of the items, in the direction that the caller chose. */
  #byId(cursor: Field, items: unknown[]): Continuation | undefined {
    const before = this.#field(BEFORE);
    const isBackward = before && own(this.input, before.argument) !== undefined && !own(this.input, cursor.argument);
    const id = own(items.at(isBackward ? 0 : -1), "id");
    return id ? this.#with([[isBackward ? before : cursor, id]]) : undefined;
  }

  /** Pages as an admin said. Undefined for an operation that does not have the parameter. */
  fromSetting({ parameter, next, more }: ServicePaging, { headers, body }: Answer): Continuation | undefined {
    const field = this.#fields.find(({ name }) => name === parameter);
    if (!field) return undefined;
    const read = (path: string): unknown =>
      path.startsWith("headers.") ? headers.get(path.slice("headers.".length)) : valueAt({ body }, path);
    const hasMore = more === undefined ? undefined : String(read(more));
    if (hasMore === "false") return {};
    const value = read(next) ?? "";
    if (value === "" || value === false) return hasMore === "true" ? { incomplete: true } : {};
    if (typeof value !== "string" && typeof value !== "number") return { incomplete: true };
    return isLink(value) ? this.fromLink(value) : this.#withCursor(field, value);
  }

  /** The link is never fetched: its query is read back into arguments, which policy then sees like any others. */
  fromLink(link: string): Continuation {
    if (!URL.canParse(link, this.url.href)) return { incomplete: true };
    const query = new URL(link, this.url).searchParams;
    const inQuery = this.#fields.filter((field) => field.in === "query");
    const changed = inQuery
      .filter((field) => query.has(field.name) && query.get(field.name) !== this.url.searchParams.get(field.name))
      .filter((field) => this.#schema(field).type !== "array");
    if (changed.every(({ name }) => SIZE.test(fold(name)))) return { incomplete: true };
    const stale = inQuery.filter(
      ({ name }) => !query.has(name) && [CURSOR, OFFSET, PAGE, /^endingbefore$/].some((it) => it.test(fold(name))),
    );
    const kept = Object.entries(this.input).filter(([name]) => !stale.some(({ argument }) => argument === name));
    return this.#with(
      changed.map((field) => [field, query.get(field.name)]),
      Object.fromEntries(kept),
    );
  }

  #byCount(signs: PageSigns, count: number): Continuation | undefined {
    const [offset, page] = [this.#field(OFFSET), this.#field(PAGE)];
    const size = signs.size ?? this.#number(this.#field(SIZE));
    const looksFull = count >= (size ?? 1);
    const isNumeric = (field: Field): boolean => [this.#schema(field).type].flat().includes("integer");
    if (offset && (isNumeric(offset) || fold(offset.name) !== "start")) {
      const first = this.#schema(offset).minimum === 1 ? 1 : 0;
      const reached = (this.#number(offset) ?? first) + count;
      const more = signs.hasMore ?? (signs.total === undefined ? looksFull : reached - first < signs.total);
      return more ? this.#with([[offset, reached]]) : {};
    }
    if (!page) return undefined;
    const first = (this.#schema(page).default ?? this.#schema(page).minimum) === 0 ? 0 : 1;
    const current = this.#number(page) ?? first;
    const before = current - first;
    // A service may give smaller pages than were asked for, so a short page alone does not end a counted list.
    const short = (total: number): boolean =>
      before * (size ?? count) + count !== total && (before + 1) * count < total;
    const counted = signs.total === undefined ? looksFull : short(signs.total);
    const more = signs.hasMore ?? (signs.totalPages === undefined ? counted : before + 1 < signs.totalPages);
    return more ? this.#with([[page, current + 1]]) : {};
  }

  fromBody(signs: PageSigns): Continuation {
    const { items, next, hasMore, total } = signs;
    if (hasMore === false) return {};
    const cursor = this.#field(CURSOR);
    if (isLink(next) && (items || cursor)) return this.fromLink(next);
    if (cursor && next !== undefined && next !== null) return this.#withCursor(cursor, next);
    const [offset, page] = [this.#field(OFFSET), this.#field(PAGE)];
    if (offset && signs.nextOffset !== undefined) return this.#with([[offset, signs.nextOffset]]);
    if (page && signs.nextPage !== undefined) return this.#with([[page, signs.nextPage]]);
    if (!items) return hasMore && !signs.isRecord ? { incomplete: true } : {};
    if (page && typeof next === "string" && this.#schema(page).type === "string") return this.#with([[page, next]]);
    if (!hasMore && (next === null || (items.length === 0 && !next))) return {};
    const byId = hasMore && cursor && fold(cursor.name).endsWith("after") && this.#byId(cursor, items);
    if (byId) return byId;
    const isFirst = !cursor || own(this.input, cursor.argument) === undefined;
    const cutShort = hasMore || next || (isFirst && !signs.isRecord && total !== undefined && items.length < total);
    const isToken = (field?: Field): boolean => /\D/.test(String((field && own(this.input, field.argument)) ?? ""));
    const counted = isToken(page) || isToken(offset) ? undefined : this.#byCount(signs, items.length);
    return counted ?? (cutShort ? { incomplete: true } : {});
  }
}

/** How to get the page after this one, by the `Link` header, a cursor, an offset or a page number. */
export function continuationOf(command: CommandDefinition, input: Json, url: URL, answer: Answer): Continuation {
  const page = new Page(command, input, url);
  const { paging } = bindingOf(command);
  const told = paging && page.fromSetting(paging, answer);
  if (told) return told;
  const link = nextLink(answer.headers.get("link"));
  if (link === null) return {};
  if (link !== undefined) return page.fromLink(link);
  const signs = signsOf(answer.body);
  const counted = answer.headers.get("x-total-count") ?? "";
  return page.fromBody({ ...signs, total: signs.total ?? (/^\d+$/.test(counted) ? Number(counted) : undefined) });
}
