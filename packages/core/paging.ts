import { z } from "zod";
import { Refusal } from "./refusal.ts";

export interface PageRequest {
  cursor?: string | undefined;
  limit: number;
}

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}

/** A cursor names its list, tenant included, so it is refused anywhere else. It grants nothing. */
export function writeCursor(list: string, position: unknown): string {
  return Buffer.from(JSON.stringify([list, position])).toString("base64url");
}

export function readCursor<T>(list: string, cursor: string | undefined, position: z.ZodType<T>): T | undefined {
  if (!cursor) return undefined;
  try {
    const [owner, value] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    if (owner === list) return position.parse(value);
  } catch {
    // An unreadable cursor is refused below.
  }
  throw new Refusal("invalid_input", "cursor: not one that this list gave out. Start again without it.");
}

/** Makes a page from rows that were read with a limit of one more than the page holds. */
export function pageOf<T>(list: string, rows: T[], limit: number, positionOf: (row: T) => unknown): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, nextCursor: rows.length > limit && last ? writeCursor(list, positionOf(last)) : null };
}

/** Pages a list that is already in memory. */
export function pageThrough<T>(list: string, all: readonly T[], { cursor, limit }: PageRequest): Page<T> {
  const start = readCursor(list, cursor, z.int().min(0)) ?? 0;
  const end = start + limit;
  return { items: all.slice(start, end), nextCursor: end < all.length ? writeCursor(list, end) : null };
}

/** A list that is short enough to be given whole. */
export const onePage = <T>(items: T[]): Page<T> => ({ items, nextCursor: null });
