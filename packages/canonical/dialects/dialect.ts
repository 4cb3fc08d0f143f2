import type { MappedObject } from "#api";
import type { Json } from "#core";
import type { Condition } from "../conditions.ts";
import type { Field, Shape, Verb } from "../mapping.ts";
import type { Value } from "../values.ts";

/** One page of a search, with values as the service spells them. */
export interface Query {
  fields: Field[];
  where: Condition[];
  limit: number;
  cursor: string | undefined;
}

/** What a service says of one of its fields, to the account that asked. */
export interface NativeField {
  source: string;
  label: string | null;
  type: string | null;
  custom: boolean;
  /** For a relation: the name with which a path through this field begins. */
  relation?: string | undefined;
  values?: string[] | undefined;
  readable: boolean;
  creatable: boolean;
  updatable: boolean;
}

export interface NativeObject {
  source: string;
  label: string | null;
  custom: boolean;
}

/** How to query one kind of service. Each function builds an operation's input, or reads its answer. */
export interface Dialect {
  objects: Record<string, MappedObject>;
  /** The OpenAPI description that its operations come from. */
  spec?: Json;
  /** Whether the service takes every condition, and a page size. */
  queries: boolean;
  /** The arguments of its operations that choose an object, fields or records, in the service's own language. */
  choosing?: string[];
  operationFor(shape: Shape, verb: Verb): string | undefined;
  recordsPath(shape: Shape): string | undefined;
  find(shape: Shape, query: Query): Json;
  /** A record's value as a condition spells it, where the service has two spellings of one value. */
  asAsked?(condition: Condition, actual: unknown): unknown;
  /** Undefined at the end, and null when there is more that cannot be asked for. */
  nextCursor(shape: Shape, query: Query, output: Json, records: Json[]): string | null | undefined;
  write(shape: Shape, values: [Field, Value][], id: string | undefined): Json;
  createdId(shape: Shape, body: unknown): unknown;
  describe(shape: Shape): Json;
  fieldsIn(shape: Shape, body: unknown): NativeField[] | undefined;
  listing?: { operation: string; input: Json; objectsIn(body: unknown): NativeObject[] };
}

export const textOrNull = (value: unknown): string | null => (typeof value === "string" ? value : null);
