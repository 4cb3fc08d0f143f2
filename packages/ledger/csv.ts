import Papa from "papaparse";
import type { CallView, KnownPerson, LedgerEntry } from "#api";
import { canonicalJson, isServiceAddress, memberUri } from "#core";

const COLUMNS = ["seq", "at", "type", "member", "client", "system", "subject", "data", "prev", "hash"];
/** Today's names, which no hash covers. They come last, for programs that read the others by position. */
const NAME_COLUMNS = ["member_name", "member_email", "subject_name"];

// Papa Parse's own pattern misses a formula that spans lines, or that follows a space.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

export const csvLines = (rows: unknown[][]): string =>
  `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n`;

// Without the byte order mark, Excel reads UTF-8 as the system's code page.
export const csvHeading = (columns: string[]): string => `\uFEFF${csvLines([columns])}`;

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
  yield csvHeading([...COLUMNS, ...NAME_COLUMNS]);
  for await (const entries of batches)
    yield csvLines(entries.map((entry) => [...rowOf(entry), ...namesOf(entry, byUri)]));
}

const CALL_CELLS: Record<string, (call: CallView) => unknown> = {
  id: ({ id }) => id,
  at: ({ at }) => at,
  member: ({ member }) => member.id,
  member_email: ({ member }) => member.email,
  teams: ({ teams }) => JSON.stringify(teams),
  client: ({ client }) => client.id,
  client_name: ({ client }) => client.name,
  address: ({ address }) => address,
  kind: ({ kind }) => kind,
  command: ({ command }) => command,
  subject: ({ subject }) => subject,
  outcome: ({ outcome }) => outcome,
  rule: ({ rule }) => rule,
  approval_id: ({ approvalId }) => approvalId,
  repeat: ({ repeat }) => repeat,
  duration_ms: ({ durationMs }) => durationMs,
  request_id: ({ requestId }) => requestId,
  arguments: (call) => call.arguments && JSON.stringify(call.arguments),
};

export async function* callsAsCsv(pages: AsyncIterable<CallView[]>): AsyncGenerator<string> {
  yield csvHeading(Object.keys(CALL_CELLS));
  for await (const calls of pages)
    yield csvLines(calls.map((call) => Object.values(CALL_CELLS).map((cell) => cell(call))));
}
