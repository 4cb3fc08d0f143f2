import type { LedgerEntry } from "#api";
import { digestOf, type Head } from "#core";

export const GENESIS: Head = { seq: 0, hash: "0".repeat(64) };

export function hashEntry({ tenant, seq, at, type, actor, subject, data, prev }: Omit<LedgerEntry, "hash">): string {
  return digestOf({ tenant, seq, at, type, actor, subject, data, prev });
}

export function checkLink(previous: Head, entry: LedgerEntry): { seq: number; reason: string } | undefined {
  const seq = previous.seq + 1;
  if (entry.seq !== seq) return { seq, reason: `Entry ${seq} is missing.` };
  if (entry.hash !== hashEntry(entry)) return { seq, reason: `Entry ${seq} was changed: its hash does not match.` };
  if (entry.prev !== previous.hash) return { seq, reason: `Entry ${seq} does not follow entry ${previous.seq}.` };
  return undefined;
}
