import type { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import type { Method, Parsed, ReadRoute, RouteRequest } from "#api";
import { type Principal, Refusal } from "#core";
import type { Tx } from "#db";

export interface ReadRequest<R extends ReadRoute> extends RouteRequest<R> {
  by: Principal;
  reply: FastifyReply;
  /** Aborted when the caller has gone. */
  signal: AbortSignal;
  /** Runs work in a read-only transaction of the caller's tenant, which stops with `signal`. */
  read<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
}

/** `thing` completes the sentence "There is no such …". */
export function found<T>(value: T | undefined, thing: string): T {
  if (value === undefined) throw new Refusal("not_found", `There is no such ${thing}.`);
  return value;
}

type Output<R extends ReadRoute> =
  Parsed<R, "output"> extends undefined ? Readable | Buffer | string : Parsed<R, "output">;

/** The handler of each operation that only reads. */
export type Reads = { [R in ReadRoute]: (request: ReadRequest<R>) => Promise<Output<R>> };

/** The handlers of the operations whose path begins with one of these. */
export type ReadsUnder<Path extends string> = Pick<Reads, Extract<ReadRoute, `${Method} /${Path}${string}`>>;
