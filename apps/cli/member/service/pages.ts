import { isRecord, MAX_FOLLOWED_PAGES } from "#core";
import { type Json, own } from "./schema.ts";

function joined(before: unknown, after: unknown): unknown {
  if (Array.isArray(before)) return Array.isArray(after) ? before.concat(after) : before;
  if (!isRecord(before) || !isRecord(after)) return after ?? before;
  // Lists are concatenated. Any other value, such as a cursor, is taken from the last page.
  const lists = Object.entries(before).filter(([, value]) => typeof value === "object" && value !== null);
  return { ...after, ...Object.fromEntries(lists.map(([key, value]) => [key, joined(value, own(after, key))])) };
}

export interface Gathered {
  output: Json;
  /** Why there are pages left. */
  stopped?: string;
  error?: unknown;
}

/** Follows `next`. What was read is kept when a later page fails, and `next` then says where to go on. */
export async function followPages(first: Json, fetchPage: (input: Json) => Promise<Json>): Promise<Gathered> {
  const asked = new Set<string>();
  let output = first;
  // To go on after policy has cut a page would leave a gap in the list.
  while (isRecord(output.next) && !output.truncated) {
    if (asked.size + 1 >= MAX_FOLLOWED_PAGES) return { output, stopped: `--all reads ${MAX_FOLLOWED_PAGES} pages` };
    if (asked.has(JSON.stringify(output.next))) return { output, stopped: "the service repeats a page" };
    asked.add(JSON.stringify(output.next));
    try {
      const page = await fetchPage(output.next);
      const key = "records" in page ? "records" : "body";
      output = { ...page, [key]: joined(output[key], page[key]) };
    } catch (error) {
      return { output, stopped: "a page failed", error };
    }
  }
  return { output };
}
