import type { Policy, PolicyRule } from "#api";
import { EXPRESSION_CACHE_BYTES, type Json, MAX_LISTING_MS, TenantCache } from "#core";
import { type Order, type Parcel, serve, unpack, withinTimeLimit } from "#threads";
import { faultOf, type GovernedCommand } from "./check.ts";
import { type Bindings, bind, Expression } from "./expression.ts";
import { filterOutput, type OutputKind } from "./filter.ts";
import { Judge, type Member, type Question, type Target } from "./judge.ts";
import { outlineOf } from "./outlines.ts";
import { bare, expressionsIn, type Filling, type Held, isExpression } from "./templates.ts";

// About how many bytes of memory each character takes, once an expression is planned or JSON is bound.
const PLAN_GROWTH = 100;
const BINDING_GROWTH = 8;

interface Judging {
  provider: string;
  leftMs: number;
}

function judging<T>({ provider }: Judging, order: Order, work: (judge: Judge) => T): { value: T; spentMs: number } {
  const judge = unpack(order, order.parcels.policy as Parcel, PLAN_GROWTH, (policy: Policy) =>
    new Judge(provider, policy).prepare(),
  );
  const start = performance.now();
  return { value: work(judge), spentMs: performance.now() - start };
}

const planned = new TenantCache<Expression>({
  maxBytes: EXPRESSION_CACHE_BYTES,
  sizeOf: ({ source }) => PLAN_GROWTH * source.length,
});

function bindingsOf(order: Order): Bindings {
  const steps = new Map<string, Bindings[string]>();
  const bindings: Bindings = { steps };
  for (const [name, parcel] of Object.entries(order.parcels)) {
    const { value = null } = unpack(order, parcel, BINDING_GROWTH, (held: Held) => bind({ value: held.value }));
    if (name.startsWith("steps.")) steps.set(name.slice("steps.".length), value);
    else bindings[name] = value;
  }
  return bindings;
}

function fill({ template, limitMs, each, keepsErrors }: Filling, order: Order): unknown {
  const { tenantId } = order;
  const plan = (source: string): Expression =>
    planned.get(tenantId, source) ?? planned.set(tenantId, source, new Expression(bare(source)));
  const expressions = new Map(expressionsIn(template).map(({ source }) => [source, plan(source)]));
  const evaluate = (source: string, bindings: Bindings): unknown => {
    try {
      const value = expressions.get(source)?.evaluate(bindings);
      return keepsErrors ? { value } : value;
    } catch (error) {
      if (!keepsErrors) throw error;
      return { error: (error as Error).message };
    }
  };
  const filled = (value: unknown, bindings: Bindings): unknown => {
    if (isExpression(value)) return evaluate(value, bindings);
    if (Array.isArray(value)) return value.map((item) => filled(item, bindings));
    if (typeof value !== "object" || value === null) return value ?? null;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, bindings)]));
  };
  const bindings = bindingsOf(order);
  const forItem = (item: unknown, at: number): unknown =>
    filled(template, { ...bindings, ...bind({ item, index: (each?.from ?? 0) + at }) });
  return withinTimeLimit(() => (each ? each.items.map(forItem) : filled(template, bindings)), limitMs);
}

export default serve({
  fill,
  rule: (given: Judging & { question: Question }, order) =>
    judging(given, order, (judge) => judge.rule(given.question, given.leftMs)),
  sights(given: Judging & { member: Member }, order) {
    const targets = unpack(order, order.parcels.targets as Parcel, BINDING_GROWTH, (list: Target[]) => list);
    return judging(given, order, (judge) => judge.sights(given.member, targets, given.leftMs));
  },
  applying(given: Judging & { member: Member }, order) {
    const targets = unpack(order, order.parcels.targets as Parcel, BINDING_GROWTH, (list: Target[]) => list);
    return judging(given, order, (judge) => judge.applying(given.member, targets, given.leftMs));
  },
  check: ({ policy, all }: { policy: Policy; all: GovernedCommand[] }) =>
    withinTimeLimit(() => faultOf(policy, all), MAX_LISTING_MS),
  outlines: (sources: string[]) => withinTimeLimit(() => sources.map(outlineOf), MAX_LISTING_MS),
  filter: (given: { rules: PolicyRule[]; kind: OutputKind; output: Json; failedInput?: Json }) =>
    filterOutput(given.rules, given.kind, given.output, given.failedInput),
});
