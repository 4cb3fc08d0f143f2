import { type Json, MAX_CHECK_MS } from "#core";
import { inThread, inTurn, type Parcel, parcelOf } from "#threads";
import { bind, type Expression } from "./expression.ts";
import { isQuick } from "./quick.ts";

export const isExpression = (value: unknown): value is string => typeof value === "string" && value.startsWith("=");

/** An expression without the leading `=` that it may have. */
export const bare = (source: string): string => source.replace(/^\s*=/, "");

/** The template whose value is that of one expression. */
export const templateOf = (source: string): string => `=${bare(source)}`;

export function expressionsIn(value: unknown, path: string[] = []): { source: string; path: string[] }[] {
  if (isExpression(value)) return [{ source: value, path }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => expressionsIn(item, [...path, key]));
}

/** A variable's value. A thread keeps it for as long as the same holder is given. */
export interface Held {
  readonly value: unknown;
}

/** By name. `steps.ID` is the field `ID` of the variable `steps`. */
export type Variables = Record<string, Held>;

export const hold = (values: Json): Variables =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));

export interface Filling {
  template: unknown;
  limitMs: number;
  /** Fills the template once for each, with `item` and an `index` that begins at `from`, and gives a list. */
  each?: { items: unknown[]; from: number };
  /** Each expression gives `{value}`, or `{error}` if it fails. */
  keepsErrors?: boolean;
}

/**
 * Replaces each `=` string in a template with its value, in a thread. A value is data, and is never evaluated in turn.
 * Rejects with `TaskFailed` if an expression fails.
 */
export async function fill(tenantId: string, filling: Filling, variables: Variables): Promise<unknown> {
  const parcels: Record<string, Parcel> = {};
  for (const [name, held] of Object.entries(variables)) parcels[name] = await parcelOf(tenantId, held);
  return inThread(tenantId, ["policy", "fill"], filling, { parcels, isPatient: true });
}

/** One expression's value. `simple` is the expression itself, if it is short and has no loop. */
export function valueOfExpression(
  tenantId: string,
  source: string,
  values: Json,
  simple?: Expression,
): Promise<unknown> {
  if (simple && isQuick(source.length, values)) return inTurn(tenantId, () => simple.evaluate(bind(values)));
  return fill(tenantId, { template: `=${source}`, limitMs: MAX_CHECK_MS }, hold(values));
}
