import { isRecord, type Json, objectOf } from "#core";
import { own } from "./json.ts";

/** `next_cursor`, `nextCursor` and `page[cursor]` are compared by their letters alone. */
export const fold = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

const WRAPPERS = /^(meta|metadata|responsemetadata|pagination|paging|pageinfo|pages?|links|cursors?)$/;
const LISTS = /^(items|data|results|records|values?|entries|content)$/;

/** The hints about paging that an answer's body holds. */
export interface PageSigns {
  items?: unknown[];
  /** The body has an id of its own, so its `total` may be a sum of money. */
  isRecord?: boolean;
  /** A cursor or a URL. Null if the body has such a field and it is empty. */
  next?: string | number | null;
  nextPage?: number;
  /** A number, or a token that the service calls an offset. */
  nextOffset?: number | string;
  hasMore?: boolean;
  total?: number;
  totalPages?: number;
  size?: number;
}

const only = <T>(list: T[]): T | undefined => (list.length === 1 ? list[0] : undefined);

/** Some services describe the next page with an object, which holds its link or its cursor. */
const pointerIn = (next: Json): unknown =>
  next.href ?? next.uri ?? next.url ?? next.path ?? next.after ?? next.starting_after ?? next.cursor;

export function signsOf(body: unknown): PageSigns {
  if (Array.isArray(body)) return { items: body };
  const entriesOf = (value: unknown, depth: number): [string, unknown][] => {
    const entries = Object.entries(objectOf(value)).map(([key, item]): [string, unknown] => [fold(key), item]);
    const wrapped = depth > 0 ? entries.filter(([key]) => WRAPPERS.test(key)) : [];
    return [...entries, ...wrapped.flatMap(([, item]) => entriesOf(item, depth - 1))];
  };
  const entries = entriesOf(body, 2);
  const find = <T>(names: RegExp, type: string): T | undefined =>
    entries.find(([key, value]) => names.test(key) && typeof value === type)?.[1] as T | undefined;

  const lists = entriesOf(body, 0).filter(([, value]) => Array.isArray(value));
  const list =
    lists.find(([key]) => LISTS.test(key)) ??
    only(lists) ??
    only(lists.filter(([, value]) => isRecord(own(value, "0"))));
  const isLast = find<boolean>(/^(islast(page)?|lastpage)$/, "boolean");
  const nested = own(find(/^next(page)?$/, "object"), "offset");
  const token = typeof nested === "string" ? nested : find<string>(/^(next)?offset$/, "string");
  const pointers = [
    /^(odata)?next(page)?(cursor|token|marker|url|uri|link)?$|^nextcontinuationtoken$/,
    /^((end|after)cursor|continue|continuation(token)?|cursor|after)$/,
  ].flatMap((names) => entries.filter(([key]) => names.test(key)));
  const [pointer] = pointers
    .map(([, value]) => (isRecord(value) ? pointerIn(value) : value))
    .filter((value) => value === null || typeof value === "string" || typeof value === "number");
  return {
    items: list?.[1] as unknown[] | undefined,
    isRecord: own(body, "id") !== undefined,
    next: pointer === "" ? null : (pointer as PageSigns["next"]),
    nextPage: find(/^nextpage$/, "number"),
    nextOffset: find(/^nextoffset$/, "number") ?? (token && !/^\d+$/.test(token) ? token : undefined),
    hasMore:
      find(/^(hasmore|hasnext(page)?|more|istruncated)$/, "boolean") ?? (isLast === undefined ? undefined : !isLast),
    total: find(/^total(count|items|results|elements|records|size)?$/, "number"),
    totalPages: find(/^(totalpages|pagecount|lastpage|pages)$/, "number"),
    size: find(/^(limit|perpage|pagesize|maxresults)$/, "number"),
  };
}
