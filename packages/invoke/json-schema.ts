import { randomUUID } from "node:crypto";
import { type Json, oneLine, Refusal, SCHEMA_CACHE_BYTES, TenantCache } from "#core";
import { inThread, inTurn, isWithin, parcelOf, TaskFailed } from "#threads";
import { type Checker, checkerOf, type Fault } from "./schema-checker.ts";

// The keywords that can make a check slow. Without them, its cost is at most the schema's size times the value's.
const COSTLY = /"(\$ref|\$dynamicRef|\$recursiveRef|pattern|patternProperties|uniqueItems)"/;
// What is within these bounds takes a few milliseconds to compile and less to check, and is not sent to a thread.
const QUICK_SCHEMA_CHARS = 1_000;
const QUICK_STEPS = 1_000_000;
const CHECKER_BYTES = 64 * 1024;

const checkers = new TenantCache<Checker>({ maxBytes: SCHEMA_CACHE_BYTES, sizeOf: () => CHECKER_BYTES });
const quickSchemas = new WeakMap<Json, { id: string; valueChars: number } | false>();

function quickOf(schema: Json): { id: string; valueChars: number } | false {
  const known = quickSchemas.get(schema);
  if (known !== undefined) return known;
  const text = isWithin(schema, QUICK_SCHEMA_CHARS) && JSON.stringify(schema);
  const quick = text !== false && !COSTLY.test(text) && { id: randomUUID(), valueChars: QUICK_STEPS / text.length };
  quickSchemas.set(schema, quick);
  return quick;
}

function uncheckable({ message }: Error): never {
  const why = oneLine(message).slice(0, 200);
  throw new Refusal("invalid_input", `The input cannot be checked against its schema: ${why}.`);
}

/** Checks a value against a third party's JSON Schema: in a thread, unless that is surely quick. */
export async function faultsAgainst(tenantId: string, schema: Json, value: unknown): Promise<Fault[]> {
  const quick = quickOf(schema);
  if (quick && isWithin(value, quick.valueChars)) {
    const checker = (): Checker =>
      checkers.get(tenantId, quick.id) ?? checkers.set(tenantId, quick.id, checkerOf(schema));
    return inTurn(tenantId, () => checker()(value)).catch(uncheckable);
  }
  const parcels = { schema: await parcelOf(tenantId, schema) };
  return inThread<Fault[]>(tenantId, ["schema", "faults"], { value }, { parcels }).catch((error: unknown) =>
    error instanceof TaskFailed ? uncheckable(error) : Promise.reject(error),
  );
}

/** Refuses a value that does not fit a third party's JSON Schema. */
export async function requireFit(tenantId: string, schema: Json, value: unknown): Promise<void> {
  const faults = (await faultsAgainst(tenantId, schema, value)).slice(0, 10);
  if (faults.length === 0) return;
  const lines = faults.map(({ field, problem }) => oneLine(field ? `${field}: ${problem}` : problem).slice(0, 400));
  throw new Refusal("invalid_input", `Invalid input. ${[...new Set(lines)].join("; ")}.`, { field: faults[0]?.field });
}
