import Papa from "papaparse";
import type { LedgerEntry } from "#api";
import { canonicalJson } from "#core";

const COLUMNS = ["seq", "at", "type", "member", "client", "system", "subject", "data", "prev", "hash"];

// Papa Parse's own pattern misses a formula that spans lines, or that follows a space.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

const lines = (rows: unknown[][]): string => `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n`;

function rowOf({ seq, at, type, actor, subject, data, prev, hash }: LedgerEntry): unknown[] {
  return [seq, at, type, actor.member, actor.client, actor.system, subject, canonicalJson(data), prev, hash];
}

/** RFC 4180. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export async function* entriesAsCsv(batches: AsyncIterable<LedgerEntry[]>): AsyncGenerator<string> {
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  yield `\uFEFF${lines([COLUMNS])}`;
  for await (const entries of batches) yield lines(entries.map(rowOf));
}
