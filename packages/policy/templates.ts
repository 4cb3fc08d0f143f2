import { LRUCache } from "lru-cache";
import { type Bindings, Expression } from "./expression.ts";

const compiled = new LRUCache<string, Expression>({ max: 5_000 });

/** Compiles an expression, with or without its leading `=`. Throws if it is invalid. */
export function expressionOf(source: string): Expression {
  const expression = compiled.get(source) ?? new Expression(source.replace(/^\s*=/, ""));
  compiled.set(source, expression);
  return expression;
}

const isExpression = (value: unknown): value is string => typeof value === "string" && value.startsWith("=");

export function expressionsIn(value: unknown, path: string[] = []): { source: string; path: string[] }[] {
  if (isExpression(value)) return [{ source: value, path }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => expressionsIn(item, [...path, key]));
}

/** Replaces each `=` string in a template with its value. A value is data, and is never evaluated in turn. */
export function fill(value: unknown, bindings: Bindings): unknown {
  if (isExpression(value)) return expressionOf(value).unguarded(bindings);
  if (Array.isArray(value)) return value.map((item) => fill(item, bindings));
  if (typeof value !== "object" || value === null) return value ?? null;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, bindings)]));
}
