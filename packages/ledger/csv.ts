import Papa from "papaparse";
import type { KnownPerson, LedgerEntry } from "#api";
import { canonicalJson, isServiceAddress, memberUri } from "#core";

const COLUMNS = ["seq", "at", "type", "member", "client", "system", "subject", "data", "prev", "hash"];
/** Today's names, which no hash covers. They come last, for programs that read the others by position. */
const NAME_COLUMNS = ["member_name", "member_email", "subject_name"];

// Papa Parse's own pattern misses a formula that spans lines, or that follows a space.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

const lines = (rows: unknown[][]): string => `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n`;

function rowOf({ seq, at, type, actor, subject, data, prev, hash }: LedgerEntry): unknown[] {
  return [seq, at, type, actor.member, actor.client, actor.system, subject, canonicalJson(data), prev, hash];
}

function namesOf({ actor, subject }: LedgerEntry, people: Map<string, KnownPerson>): unknown[] {
  const { name, email = "" } = people.get(memberUri(actor.member ?? "")) ?? {};
  return [name, isServiceAddress(email) ? "" : email, people.get(subject)?.name];
}

/** RFC 4180. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
export async function* entriesAsCsv(
  batches: AsyncIterable<LedgerEntry[]>,
  people: KnownPerson[],
): AsyncGenerator<string> {
  const byUri = new Map(people.map((person) => [memberUri(person.id), person]));
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  yield `\uFEFF${lines([[...COLUMNS, ...NAME_COLUMNS]])}`;
  for await (const entries of batches) yield lines(entries.map((entry) => [...rowOf(entry), ...namesOf(entry, byUri)]));
}
