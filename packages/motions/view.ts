import { z } from "zod";
import type { MotionDetail, MotionView, RunSummary, RunView, StepView, VersionDetail, VersionSummary } from "#api";
import { stateOfRequest } from "#approvals";
import { isId, type Page, type PageRequest, type Principal, pageOf, Refusal, readCursor } from "#core";
import { NOTHING, type Sql, sql, type Tx } from "#db";
import type { MotionContext } from "./context.ts";
import { outlineOf, type RunRecord } from "./runs/outline.ts";
import { requireVersion } from "./store.ts";
import { webhookOf } from "./triggers/webhook.ts";

const AUTHOR = sql`(select jsonb_build_object('id', m.id, 'name', m.name, 'email', m.email) from tenant.members m where m.id = v.author_id) as author`;

/** The reason why a poll failed can quote the service's answer, so only the author sees it. */
export function viewMotions(tx: Tx, viewerId: string | null, name?: string): Promise<MotionView[]> {
  return tx.all(sql`
    select o.name, v.definition::json ->> 'title' as title, state, active_version, latest_version, next_at, ${AUTHOR},
      case when reason is null or state <> 'on' or v.author_id = ${viewerId} then reason else 'It could not start a run.' end as reason
    from tenant.motions o
      cross join lateral (select max(version) as latest_version from tenant.motion_versions where name = o.name) newest
      join tenant.motion_versions v on v.name = o.name and v.version = case when state = 'off' then latest_version else active_version end
    where o.name = coalesce(${name}, o.name) order by o.name`);
}

export function viewVersions(tx: Tx, name: string): Promise<VersionSummary[]> {
  return tx.all(
    sql`select version, digest, created_at, ${AUTHOR} from tenant.motion_versions v where name = ${name} order by version desc`,
  );
}

type Row = RunSummary & { ledgerSeq: number; isOwn: boolean };

/** Only the author sees a run's data and failure text, because the viewer's policy may allow less. */
function selectRuns(tx: Tx, by: Principal, condition: Sql, limit: number): Promise<Row[]> {
  return tx.all<Row>(sql`
    select r.id, r.name as motion, r.version, state, cause, r.created_at, ended_at, r.ledger_seq, author_id = ${by.memberId} as is_own,
      case when author_id = ${by.memberId} or state in ('waiting', 'cancelled') then reason end as reason, used.*
    from tenant.motion_runs r join tenant.motion_versions using (name, version)
      cross join lateral (
        select count(tokens) as model_calls, jsonb_build_object(
          'input', coalesce(sum((tokens ->> 'input')::int), 0), 'output', coalesce(sum((tokens ->> 'output')::int), 0)) as tokens
        from tenant.motion_steps where run_id = r.id) used
    where ${condition} order by r.ledger_seq desc limit ${limit}`);
}

export async function listRuns(
  tx: Tx,
  by: Principal,
  name: string,
  { cursor, limit }: PageRequest,
): Promise<Page<RunSummary>> {
  const list = `${tx.tenantId}/runs/${name}`;
  const before = readCursor(list, cursor, z.int());
  const rows = await selectRuns(
    tx,
    by,
    sql`r.name = ${name} ${before === undefined ? NOTHING : sql`and r.ledger_seq < ${before}`}`,
    limit + 1,
  );
  return pageOf(list, rows, limit, ({ ledgerSeq }) => ledgerSeq);
}

async function requireRun(tx: Tx, by: Principal, id: string): Promise<Row> {
  const [run] = isId(id) ? await selectRuns(tx, by, sql`r.id = ${id}`, 1) : [];
  if (!run) throw new Refusal("not_found", "There is no such run.");
  return run;
}

const parsed = (text: string | null | undefined): unknown => JSON.parse(text ?? "null");

/** Nothing updates a step once its run has stopped for good, so one that was left open takes its state from its request. */
const STATE_AFTER_END = sql`case
  when s.state not in ('waiting', 'sending', 'unknown') then s.state
  when a.state in ('done', 'failed') then a.state
  when a.state in ('running', 'unknown') or s.state <> 'waiting' then 'unknown'
  else 'cancelled' end`;

function recordedSteps(tx: Tx, { id, state, isOwn }: Row): Promise<StepView[]> {
  return tx.all<StepView>(sql`
    select path, s.command, ${state === "cancelled" || state === "failed" ? STATE_AFTER_END : sql`s.state`} as state,
      approval_id, tokens, s.at,
      case when ${isOwn} or s.state = 'skipped' then note when is_partial then 'It read only a part of a list.' end as note
    from tenant.motion_steps s, lateral (select ${stateOfRequest(sql`approval_id`)} as state) a
    where run_id = ${id} order by position`);
}

/** A failed run's reason begins with the path of the step that failed, which any member may know. */
function failureOf({ state, isOwn }: Row, reason: string | null): RunRecord["failure"] {
  const [, path, note = null] = (state === "failed" && /^([\w.[\]]+): (.*)/s.exec(reason ?? "")) || [];
  return path ? { path, note: isOwn ? note : null } : undefined;
}

export async function viewRun(tx: Tx, by: Principal, id: string): Promise<RunView> {
  const row = await requireRun(tx, by, id);
  const { isOwn, ledgerSeq: _seq, ...run } = row;
  const { trigger, output, reason } = await tx.one<Record<"trigger" | "output" | "reason", string | null>>(sql`
    select case when ${isOwn} then trigger end as trigger, case when ${isOwn} then output end as output, reason
    from tenant.motion_runs where id = ${id}`);
  const steps = await recordedSteps(tx, row);
  const { definition } = await requireVersion(tx, run.motion, run.version);
  const outline = outlineOf(definition.steps, { state: run.state, steps, failure: failureOf(row, reason) });
  return { ...run, trigger: parsed(trigger), output: parsed(output), steps, outline };
}

export async function viewStep(
  tx: Tx,
  by: Principal,
  id: string,
  path: string,
): Promise<{ input: unknown; output: unknown }> {
  const { isOwn } = await requireRun(tx, by, id);
  const step = await tx.maybeOne<{ input: string | null; output: string | null }>(sql`
    select input, output from tenant.motion_steps where run_id = ${id} and path = ${path}`);
  if (!step) throw new Refusal("not_found", "The run has no such step.");
  return isOwn ? { input: parsed(step.input), output: parsed(step.output) } : { input: null, output: null };
}

/** Only its author is shown a motion's webhook, whose secret starts runs in their name. */
export async function viewMotion(tx: Tx, context: MotionContext, by: Principal, name: string): Promise<MotionDetail> {
  const [motion] = await viewMotions(tx, by.memberId, name);
  const version = await requireVersion(tx, name, motion?.state === "off" ? undefined : motion?.activeVersion);
  const webhook = version.authorId === by.memberId ? await webhookOf(tx, context, by, version) : null;
  return { ...(motion as MotionView), versions: await viewVersions(tx, name), webhook };
}

export async function viewVersion(tx: Tx, name: string, number: number): Promise<VersionDetail> {
  const found = await requireVersion(tx, name, number);
  const summary = (await viewVersions(tx, name)).find(({ version }) => version === number);
  return { ...found, ...(summary as VersionSummary) };
}
