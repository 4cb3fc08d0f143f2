import { z } from "zod";
import { CALL_OUTCOMES, type CallFilter, type CallView, type Usage, type UsageQuery } from "#api";
import {
  ACCESS_BATCH_RECORDS,
  DEFAULT_USAGE_SECONDS,
  isId,
  MAX_USAGE_ROWS,
  type Page,
  type PageRequest,
  pageOf,
  Refusal,
  readCursor,
} from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { CALL_COLUMNS, storedName } from "./access-record.ts";
import type { Ledger } from "./ledger.ts";

const DAY_MS = 86_400_000;

/** Both ends belong to a period, and a date stands for its whole day. */
const lastMoment = (to: string): Date => new Date(Date.parse(to) + (to.includes("T") ? 0 : DAY_MS - 1));

function periodOf({ from, to }: CallFilter): Sql {
  if (from && to && new Date(from) > lastMoment(to)) throw new Refusal("invalid_input", "to: is before from.");
  return sql`${from ? sql`and at >= ${new Date(from)}` : NOTHING} ${to ? sql`and at <= ${lastMoment(to)}` : NOTHING}`;
}

/** An address can have been that of several members, one after another. */
async function membersNamed(tx: Tx, member: string | undefined): Promise<string[] | undefined> {
  if (!member) return undefined;
  if (isId(member.toLowerCase())) return [member];
  if (!member.includes("@")) throw new Refusal("invalid_input", "member: must be a member's id or email address.");
  const found = await tx.all<{ id: string }>(sql`select id from tenant.members where lower(email) = lower(${member})`);
  return found.map(({ id }) => id);
}

function conditionOf({ command, outcome, kind, ...period }: CallFilter, members: string[] | undefined): Sql {
  return sql`true ${periodOf(period)}
    ${command ? sql`and target = ${storedName(command)}` : NOTHING}
    ${members ? sql`and member_id = any(${members}::uuid[])` : NOTHING}
    ${outcome ? sql`and outcome = ${outcome}` : NOTHING}
    ${kind ? sql`and action = ${kind}` : NOTHING}`;
}

/** `rows` is a query with the columns of the access log. Newest first. */
export async function viewCalls(tx: Tx, rows: Sql, limit: number | null = null): Promise<CallView[]> {
  const calls = await tx.all<Omit<CallView, "at"> & { at: Date }>(sql`
    select id, at,
      json_build_object('id', member_id,
        'email', coalesce((select email from tenant.members m where m.id = c.member_id), '')) as member,
      coalesce(teams, '{}') as teams, json_build_object('id', client_id, 'name', client_name) as client, address,
      action as kind, target as command, subject, outcome, rule, approval_id, coalesce(is_repeat, false) as repeat,
      duration_ms, request_id, arguments
    from (select * from (${rows}) found order by at desc, id desc limit ${limit}) c order by at desc, id desc`);
  return calls.map((call) => ({ ...call, at: call.at.toISOString() }));
}

/**
 * The newest final records that match. An index holds the records of each outcome in order of time, so a search for any
 * outcome reads the newest of each. It never reads a record that fails the command, the member or the period.
 */
function newestFinal(filter: CallFilter, members: string[] | undefined, older: Sql, limit: number): Sql {
  const { command, outcome } = filter;
  const matching = (condition: Sql): Sql =>
    sql`select ${CALL_COLUMNS} from tenant.access_log where ${condition} ${older}`;
  if (!command && !members) {
    const order = outcome && outcome !== "ok" ? sql`at desc nulls last` : sql`at desc`;
    return sql`${matching(conditionOf(filter, undefined))} order by ${order}, id desc limit ${limit}`;
  }
  const rest = conditionOf({ ...filter, outcome: undefined }, undefined);
  return sql`
    select newest.* from unnest(${outcome ? [outcome] : CALL_OUTCOMES}::text[]) each_outcome,
      ${members ? sql`unnest(${members}::uuid[]) each_member,` : NOTHING}
      lateral (
        ${matching(sql`${rest} and outcome = each_outcome ${members ? sql`and member_id = each_member` : NOTHING}`)}
        order by at desc nulls last, id desc limit ${limit}) newest`;
}

/** The writes that have no final record yet. */
const stillOpen = (condition: Sql): Sql => sql`
  select ${CALL_COLUMNS} from (select distinct on (id) * from tenant.open_calls order by id, settles_at desc) o
  where ${condition} and (select true from tenant.access_log l where l.at = o.at and l.id = o.id) is null`;

const Place = z.tuple([z.iso.datetime(), z.guid()]);

export async function searchCalls(
  tx: Tx,
  { cursor, limit, ...filter }: PageRequest & CallFilter,
): Promise<Page<CallView>> {
  const list = `${tx.tenantId}/calls`;
  const [at, id] = readCursor(list, cursor, Place) ?? [];
  const older = at ? sql`and at <= ${new Date(at)} and (at < ${new Date(at)} or id < ${id})` : NOTHING;
  const members = await membersNamed(tx, filter.member);
  // A planner that expects few matches would gather and sort them all, though they may be millions. The last sort
  // cannot be avoided, and its penalty would start the JIT compiler.
  await tx.run(sql`set local enable_bitmapscan = off; set local enable_sort = off; set local jit = off`);
  const open = stillOpen(sql`${conditionOf(filter, members)} ${older}`);
  const calls = await viewCalls(
    tx,
    sql`(${newestFinal(filter, members, older, limit + 1)}) union all (${open})`,
    limit + 1,
  );
  return pageOf(list, calls, limit, (call) => [call.at, call.id]);
}

/** Every match, in pages. The first is read at once, so that a bad filter is refused before an answer begins. */
export async function scanCalls(
  ledger: Ledger,
  tenantId: string,
  filter: CallFilter,
  signal?: AbortSignal,
): Promise<AsyncIterable<CallView[]>> {
  const read = (cursor?: string): Promise<Page<CallView>> =>
    ledger.readInTurn(tenantId, (tx) => searchCalls(tx, { ...filter, cursor, limit: ACCESS_BATCH_RECORDS }), signal);
  async function* from(first: Page<CallView>): AsyncGenerator<CallView[]> {
    for (let page = first; page.items.length > 0; page = await read(page.nextCursor)) {
      yield page.items;
      if (!page.nextCursor) return;
    }
  }
  return from(await read());
}

export async function countUse(tx: Tx, { by, ...filter }: UsageQuery): Promise<Usage> {
  const end = filter.to ? lastMoment(filter.to).getTime() : Date.now();
  const from = filter.from || new Date(end - DEFAULT_USAGE_SECONDS * 1000).toISOString();
  const matching = conditionOf({ ...filter, from }, await membersNamed(tx, filter.member));
  const condition = sql`${matching} and action in ('command', 'run approved')`;
  const rows = await tx.all<Usage["items"][number]>(sql`
    select command, team, sum(calls)::bigint as calls, sum(not_ok)::bigint as not_ok, count(distinct member_id) as members
    from (
      select ${by === "team" ? sql`null::text` : sql`target`} as command,
        ${by === "command" ? sql`null::text[]` : sql`teams`} as teams,
        member_id, count(*) as calls, count(*) filter (where outcome <> 'ok') as not_ok
      from (select ${CALL_COLUMNS} from tenant.access_log where ${condition} union all (${stillOpen(condition)})) c
      group by 1, 2, 3) counted
    left join lateral unnest(teams) team on true
    group by 1, 2 order by 3 desc, 1, 2 limit ${MAX_USAGE_ROWS + 1}`);
  return { from, items: rows.slice(0, MAX_USAGE_ROWS), isCut: rows.length > MAX_USAGE_ROWS };
}
