import { MAX_PAGE_ITEMS, type Page } from "#core";
import type { Given, Parsed, ReadRoute, Route } from "./contract.ts";
import type { Method } from "./operation.ts";

/** The type of a server's value after it has passed through JSON. */
export type AsJson<T> = T extends Date ? string : T extends object ? { [K in keyof T]: AsJson<T[K]> } : T;

/** What a route answers with. */
export type Output<R extends Route> = AsJson<Parsed<R, "output">>;

/** The routes whose answers come in pages, and one item of such a list. */
export type ListRoute = {
  [R in Route]: Output<R> extends { items: unknown[]; nextCursor: unknown } ? R : never;
}[Route];
export type Item<R extends ListRoute> = Output<R> extends { items: (infer One)[] } ? One : never;

type Field<Name extends string, Value> = undefined extends Value
  ? { [name in Name]?: Value }
  : Record<never, never> extends Value
    ? { [name in Name]?: Value }
    : { [name in Name]: Value };

/** What a caller gives for a route. A body that is a Blob or bytes is sent as it is, and any other as JSON. */
export type Input<R extends Route> = Field<"params", Given<R, "params">> &
  Field<"query", Given<R, "query">> &
  (undefined extends Given<R, "body"> ? { body?: Given<R, "body"> } : { body: Given<R, "body"> }) & {
    /** The body as JSON text, for numbers that JavaScript would round. */
    json?: string;
    headers?: Record<string, string>;
  };

/** The input, which may be left out where the route needs none. */
export type Inputs<R extends Route> = Record<never, never> extends Input<R> ? [input?: Input<R>] : [input: Input<R>];

/** Sends one request to a path of the server, with a token. It throws unless the answer is a success. */
export type Transport = (
  path: string,
  init: { method: Method; headers: Record<string, string>; body: BodyInit | undefined; isChange: boolean },
) => Promise<Response>;

/** They take a body, and change nothing. The type has every such route here, and no other. */
const READS_BY_POST: string[] = Object.keys({
  "POST /commands/:name/dry-run": true,
  "POST /ledger/verification": true,
  "POST /policy/explanation": true,
  "POST /questions": true,
  "POST /rules/check": true,
  "POST /workflows/:name/check": true,
} satisfies Record<Exclude<ReadRoute, `GET ${string}`>, true>);

interface AnyInput {
  params?: Record<string, unknown>;
  query?: Record<string, unknown>;
  body?: unknown;
  json?: string;
  headers?: Record<string, string>;
}

/** The API, typed by its contract. */
export class ApiClient {
  constructor(private readonly transport: Transport) {}

  async call<R extends Route>(route: R, ...input: Inputs<R>): Promise<Output<R>> {
    const response = await this.send(route, ...input);
    return (response.status === 204 ? undefined : await response.json()) as Output<R>;
  }

  /** For a file, or for a caller that needs the headers. */
  send<R extends Route>(route: R, ...[input]: Inputs<R>): Promise<Response> {
    return this.#send(route, (input ?? {}) as AnyInput);
  }

  /** One page of a list. */
  async page<R extends ListRoute>(
    route: R,
    input: Input<R> | undefined,
    paging: { limit: number; cursor?: string | undefined },
  ): Promise<Page<Item<R>>> {
    const { query, ...rest } = (input ?? {}) as AnyInput;
    return (await this.#send(route, { ...rest, query: { ...query, ...paging } })).json();
  }

  /** Every page of a list. */
  async list<R extends ListRoute>(route: R, ...[input]: Inputs<R>): Promise<Item<R>[]> {
    const all: Item<R>[] = [];
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await this.page(route, input, { limit: MAX_PAGE_ITEMS, cursor });
      all.push(...items);
      cursor = nextCursor ?? undefined;
    } while (cursor);
    return all;
  }

  #send(route: Route, { params = {}, query = {}, body, json, headers = {} }: AnyInput): Promise<Response> {
    const [method, template] = route.split(" ") as [Method, string];
    const path = template.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(String(params[name])));
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = String(
      new URLSearchParams(given.flatMap(([name, value]) => [value].flat().map((one) => [name, String(one)]))),
    );
    const bytes = body instanceof Blob || body instanceof Uint8Array ? (body as BodyInit) : undefined;
    const text = bytes ? undefined : (json ?? JSON.stringify(body));
    return this.transport(`/api/v1${path}${search && `?${search}`}`, {
      method,
      headers: { ...(text !== undefined && { "content-type": "application/json" }), ...headers },
      body: bytes ?? text,
      isChange: method !== "GET" && !READS_BY_POST.includes(route),
    });
  }
}
