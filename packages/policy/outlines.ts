import type { Policy, PolicyRule } from "#api";
import { EXPRESSION_CACHE_BYTES, TenantCache } from "#core";
import { inThread, inTurn, TaskFailed } from "#threads";
import { Expression } from "./expression.ts";
import { sourcesOf } from "./judge.ts";
import { areShort } from "./quick.ts";
import type { Routes } from "./routes.ts";

/** What an expression reads, as `Expression` says it, or why it is invalid. */
export interface Outline {
  paths: string[][];
  fields: string[];
  loops: boolean;
  routes?: Routes;
  problem?: string;
}

const invalid = ({ message }: Error): Outline => ({ paths: [], fields: [], loops: true, problem: message });

export function outlineOf(source: string): Outline {
  try {
    const { paths, fields, loops, routes } = new Expression(source);
    return { paths, fields: [...fields], loops, routes };
  } catch (error) {
    return invalid(error as Error);
  }
}

const outlines = new TenantCache<Outline>({ maxBytes: EXPRESSION_CACHE_BYTES });

/** Parses expressions, in a thread unless they are short. Gives their outlines in the same order. */
export async function outlinesOf(tenantId: string, sources: string[]): Promise<Outline[]> {
  const found = new Map(sources.map((source) => [source, outlines.get(tenantId, source)]));
  const missing = [...found.keys()].filter((source) => !found.get(source));
  try {
    const made = await (areShort(missing)
      ? inTurn(tenantId, () => missing.map(outlineOf))
      : inThread<Outline[]>(tenantId, ["policy", "outlines"], missing, { isPatient: true }));
    for (const [at, source] of missing.entries())
      found.set(source, outlines.set(tenantId, source, made[at] as Outline));
  } catch (error) {
    if (!(error instanceof TaskFailed)) throw error;
    for (const source of missing) found.set(source, invalid(error));
  }
  return sources.map((source) => found.get(source) as Outline);
}

/** The first rule with an expression that reads, or may read, this field of `command`. */
export async function ruleReading(tenantId: string, { rules }: Policy, field: string): Promise<PolicyRule | undefined> {
  for (const rule of rules) {
    const reads = ({ paths, problem }: Outline): boolean =>
      problem !== undefined || paths.some(([root, name = field]) => root === "command" && name === field);
    if ((await outlinesOf(tenantId, sourcesOf(rule))).some(reads)) return rule;
  }
  return undefined;
}
