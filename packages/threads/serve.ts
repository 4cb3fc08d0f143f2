import { MAX_TASK_SECONDS, MAX_THREAD_RESULT_CHARS, TenantCache, THREAD_CACHE_BYTES } from "#core";
import type { Delivery, Order, Parcel } from "./pool.ts";
import { withinTimeLimit } from "./time-limit.ts";

export type Tasks = Record<string, (given: never, order: Order) => unknown>;

const unpacked = new TenantCache<unknown>({ maxBytes: THREAD_CACHE_BYTES });

/** What `make` makes of a parcel, kept for later tasks. `growth` is about how many bytes that has for each of the JSON. */
export function unpack<T>({ tenantId }: Order, { id, json }: Parcel, growth: number, make: (value: never) => T): T {
  const known = unpacked.get(tenantId, id) as T | undefined;
  if (known !== undefined) return known;
  const text = typeof json === "string" ? json : Buffer.from(json.buffer).toString();
  return unpacked.set(tenantId, id, make(JSON.parse(text) as never), growth * json.length) as T;
}

/** Makes a worker file's default export. A task sets its own time limits, and `MAX_TASK_SECONDS` is the last resort. */
export function serve(tasks: Tasks): (order: Order) => Delivery {
  return (order) => {
    const run = (): string => JSON.stringify(tasks[order.task]?.(JSON.parse(order.json) as never, order) ?? null);
    try {
      const json = withinTimeLimit(run, MAX_TASK_SECONDS * 1000);
      return json.length <= MAX_THREAD_RESULT_CHARS ? { json } : { failure: "what it gives is too large" };
    } catch (error) {
      return { failure: (error as Error).message };
    }
  };
}
