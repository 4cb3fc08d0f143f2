import { digestOf, isId, type Json } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import { recall, type WriteTx } from "#ledger";
import { type Approval, columnsIn, IS_OPEN, stateIn } from "./approval.ts";
import { type Call, inputDigestOf } from "./request.ts";

/** The requests that match every field that is given. */
export interface Selection {
  id?: string;
  requesterId?: string;
  command?: string | string[];
  inputDigest?: string;
  provider?: string;
  ruleName?: string;
  /** The name of the motion that asked. */
  motion?: string;
  /** A URI that the request's subject depends on. */
  watching?: string;
}

export function conditionOf({
  id,
  requesterId,
  command,
  inputDigest,
  provider,
  ruleName,
  motion,
  watching,
}: Selection): Sql {
  const when = (value: unknown, condition: Sql): Sql => (value === undefined ? NOTHING : sql`and ${condition}`);
  return sql`true
    ${when(id, sql`id = ${id}`)}
    ${when(requesterId, sql`requester_id = ${requesterId}`)}
    ${when(command, sql`command = any(${[command].flat()})`)}
    ${when(inputDigest, sql`input_digest = ${inputDigest}`)}
    ${when(provider, sql`definition ->> 'provider' = ${provider}`)}
    ${when(ruleName, sql`rule_name = ${ruleName}`)}
    ${when(motion, sql`request -> 'motion' ->> 'name' = ${motion}`)}
    ${when(watching, sql`${watching} = any(watches)`)}`;
}

function select(tx: Tx, clauses: Sql): Promise<Approval[]> {
  return tx.all<Approval>(sql`select ${columnsIn(tx)} from tenant.approvals ${clauses}`);
}

async function latest(tx: Tx, condition: Sql): Promise<Approval | undefined> {
  return (await select(tx, sql`where ${condition} order by ledger_seq desc limit 1`))[0];
}

const ownRequestsFor = (call: Call): Sql =>
  conditionOf({ requesterId: call.by.memberId, command: call.command, inputDigest: inputDigestOf(call) });

export async function findApproval(tx: Tx, id: string): Promise<Approval | undefined> {
  return isId(id) ? (await select(tx, sql`where id = ${id}`))[0] : undefined;
}

/** Pending or approved. One that is past its deadline, and not yet recorded so, comes with the state `expired`. */
export function openRequests(tx: Tx, which: Selection = {}): Promise<Approval[]> {
  return select(tx, sql`where ${IS_OPEN} and ${conditionOf(which)} order by ledger_seq`);
}

/** Includes a request that is past its deadline and not yet recorded as expired. */
export function findOpen(tx: Tx, call: Call): Promise<Approval | undefined> {
  return latest(tx, sql`${ownRequestsFor(call)} and ${IS_OPEN}`);
}

/**
 * The earlier run whose result answers this call, unless the member has since asked for another run. A call to a
 * service is a repeat only while the command leads to the same `target`.
 */
export async function findRepeat(
  tx: Tx,
  call: Call,
  withinSeconds: number | "always",
  target?: string,
): Promise<Approval | undefined> {
  const recent =
    withinSeconds === "always" || call.motion
      ? NOTHING
      : sql`and closed_at > clock_timestamp() - make_interval(secs => ${withinSeconds})`;
  const last = sql`
    select id from tenant.approvals
    where ${ownRequestsFor(call)} and definition ->> 'target' is not distinct from ${target}
      and ${stateIn(tx)} not in ('withdrawn', 'expired', 'void')
    order by ledger_seq desc limit 1`;
  return latest(tx, sql`id = (${last}) and state = 'done' ${recent}`);
}

/** The member's requests for this call from their first rejected one on: the latest of each digest, newest first. */
export function findSinceRejection(tx: Tx, call: Call): Promise<Approval[]> {
  const own = sql`tenant.approvals where ${ownRequestsFor(call)}`;
  return select(
    tx,
    sql`where ledger_seq in (select max(ledger_seq) from ${own} group by digest)
      and ledger_seq >= (select min(ledger_seq) from ${own} and state = 'rejected')
      order by ledger_seq desc`,
  );
}

/** The last time that anyone ran this command with this input, before the ledger's entry `beforeSeq`. */
export function findLastRun(
  tx: Tx,
  { command, inputDigest }: Pick<Approval, "command" | "inputDigest">,
  beforeSeq: number,
): Promise<Approval | undefined> {
  return latest(tx, sql`${conditionOf({ command, inputDigest })} and state = 'done' and ledger_seq < ${beforeSeq}`);
}

/** Any member's request with this input that is running or unknown, under any name for the same operation. */
export function findUnsettled(tx: Tx, { command, input }: Call, target?: string): Promise<Approval | undefined> {
  return latest(
    tx,
    sql`state in ('running', 'unknown') and request -> 'input' = ${input}::jsonb
      and (command = ${command} or definition ->> 'target' = ${target})`,
  );
}

/** False if `findOpen` and `findUnsettled` would both find nothing. Calls of one command share its read. */
export async function mayHaveRequest(tx: WriteTx, call: Call, target: string): Promise<boolean> {
  const { by, command, input } = call;
  const requests = await recall(tx, `requests ${command} ${target}`, async () => {
    const rows = await tx.all<{ requesterId: string; inputDigest: string; unsettled: Json | null }>(sql`
      select requester_id, input_digest, null::jsonb as unsettled from tenant.approvals
      where ${IS_OPEN} and command = ${command}
      union all
      select requester_id, input_digest, request -> 'input' from tenant.approvals
      where state in ('running', 'unknown') and (command = ${command} or definition ->> 'target' = ${target})`);
    return new Set(
      rows.map((row) => (row.unsettled ? digestOf(row.unsettled) : `${row.requesterId} ${row.inputDigest}`)),
    );
  });
  return requests.size > 0 && (requests.has(digestOf(input)) || requests.has(`${by.memberId} ${inputDigestOf(call)}`));
}

/** For a query over another table: the stored state of the request that its column names. */
export const stateOfRequest = (id: Sql): Sql => sql`(select a.state from tenant.approvals a where a.id = ${id})`;

/** A query that finds a row if the selection has a request. */
export const anyRequest = (which: Selection): Sql => sql`select from tenant.approvals where ${conditionOf(which)}`;

/** A query that finds a row if a call to any provider is waiting. */
export const ANY_OPEN_PROVIDER_REQUEST: Sql = sql`select from tenant.approvals where ${IS_OPEN} and definition ? 'provider'`;

export type RequestAbout = Pick<Approval, "id" | "state" | "requesterId"> & { about: string };

/** A command's requests whose subject has one of these values at `path`, newest first. */
export function requestsAbout(tx: Tx, command: string, path: string[], values: string[]): Promise<RequestAbout[]> {
  const about = sql`request -> 'subject' #>> ${path}`;
  return tx.all(sql`
    select id, ${stateIn(tx)} as state, requester_id, ${about} as about from tenant.approvals
    where command = ${command} and ${about} = any(${values}) order by ledger_seq desc`);
}

/** The latest request of one step of a motion's run. */
export function findStepRequest(tx: Tx, run: string, step: string): Promise<Approval | undefined> {
  return latest(
    tx,
    sql`request ? 'motion' and request -> 'motion' ->> 'run' = ${run} and request -> 'motion' ->> 'step' = ${step}`,
  );
}
