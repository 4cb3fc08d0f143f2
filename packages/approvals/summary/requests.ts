// A summary is made when a request is read. So it is in no digest, and follows today's template and policy.
import { idsIn, type Json, mapStrings, memberLabel, objectOf } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { knownPeople } from "#identity";
import { DUAL_CONTROL_RULE } from "../dual-control.ts";
import { escaped } from "./escape.ts";
import { summaryLine } from "./line.ts";

/** All that a request's summary is made from, besides its command and input. */
interface Sources {
  schema: unknown;
  template: string | null;
  hidden: string[] | null;
  facts: Json;
  isAdmins: boolean;
}

export interface Unsummarised {
  command: string;
  input: Json;
  sources: Sources;
}

/** For a row of `tenant.approvals`: the fields that any rule of its provider's policy hides. */
export const HIDDEN_FROM_ANYONE: Sql = sql`(
  select jsonb_path_query_array(record, '$.policy.rules[*].hideFields[*]') from tenant.providers p
  where p.name = definition ->> 'provider')`;

/**
 * The column `sources` of a row of `tenant.approvals`. One line serves every reader, a channel's too, so a field that
 * the provider's policy hides from anyone is hidden.
 */
export const SUMMARY_SOURCES: Sql = sql`jsonb_build_object(
  'schema', definition -> 'inputSchema',
  'template', (select template from tenant.summary_templates t where t.command = approvals.command),
  'hidden', ${HIDDEN_FROM_ANYONE},
  'facts', jsonb_strip_nulls(jsonb_build_object(
    'period', request #> '{subject,period}', 'kind', request #> '{subject,kind}', 'title', request #> '{subject,title}')),
  'isAdmins', permission = 'administer' or rule_name = ${DUAL_CONTROL_RULE}) as sources`;

/** An admin's change names people by id, which tells a reader nothing. */
async function withNames(tx: Tx, input: Json): Promise<Json> {
  const ids = idsIn(JSON.stringify(input));
  const people = new Map((ids.length > 0 ? await knownPeople(tx, ids) : []).map((one) => [one.id, memberLabel(one)]));
  return mapStrings(input, (text) => people.get(text) ?? text);
}

export async function withSummary<T extends Unsummarised>(
  tx: Tx,
  { sources, ...row }: T,
): Promise<Omit<T, "sources"> & { summary: string }> {
  const { schema, template, hidden, facts, isAdmins } = sources;
  const summary = summaryLine({
    command: row.command,
    input: isAdmins ? await withNames(tx, row.input) : row.input,
    schema: objectOf(schema),
    template: template ?? undefined,
    hidden: hidden ?? [],
    facts,
  });
  return { ...row, summary };
}

/** What a channel that shows summaries is told of a request. Both parts are escaped. */
export async function headlineOf(tx: Tx, id: string): Promise<{ title: string; summary: string }> {
  const row = await tx.one<Unsummarised & { title: string }>(sql`
    select command, title, request -> 'input' as input, ${SUMMARY_SOURCES} from tenant.approvals where id = ${id}`);
  return { title: escaped(row.title), summary: (await withSummary(tx, row)).summary };
}
