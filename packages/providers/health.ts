import type { Health } from "#api";
import { isRecord, oneLine, type Refusal } from "#core";
import { sql, type Tx } from "#db";
import type { Provider } from "./record.ts";
import { CredentialRefused } from "./redirects.ts";

const MAX_PROBLEM_CHARS = 500;

/** What one check or one call showed of a provider. */
export interface Finding {
  state: Health["state"];
  problem?: string;
  note?: string;
  /** A call failed in a way that an answer from the service's base address does not disprove. */
  outlastsCheck?: boolean;
}

export const HEALTHY: Finding = { state: "healthy" };

/** All that a finding depends on. It says nothing of a provider whose target is another. */
export const targetOf = ({ url, specUrl, credential, secret }: Provider): object => ({
  url,
  specUrl,
  credential,
  secret,
});

export function findingOfRefusal(refusal: Refusal): Finding {
  if (refusal.code === "connection_required") {
    const problem = "It cannot be checked until an admin connects their account.";
    return { state: "unconfirmed", problem };
  }
  return {
    state: "failing",
    problem: String(refusal.details.forPeople ?? refusal.message),
    outlastsCheck: refusal instanceof CredentialRefused,
  };
}

export const findingOfUnreadSpec = (refusal: Refusal): Finding => ({
  ...findingOfRefusal(refusal),
  note: "Its description could not be read, so a change to its operations would go unseen. Calls use the stored ones.",
});

/** An HTTP call that failed with less than 500 may be its caller's fault, and so shows nothing. */
export function findingOfAnswer({ kind, name }: Provider, answer: unknown): Finding | undefined {
  if (kind === "mcp" || !isRecord(answer) || !answer.failed) return HEALTHY;
  const status = isRecord(answer.output) ? Number(answer.output.status) : 0;
  return status >= 500
    ? { state: "failing", problem: `${name} answered a call with status ${status}.`, outlastsCheck: true }
    : undefined;
}

/** Stores a finding, unless the provider's target has changed since the work began. */
export async function recordFinding(
  tx: Tx,
  provider: Provider,
  source: Health["source"],
  { state, problem, note, outlastsCheck = false }: Finding,
): Promise<void> {
  const { id, kind } = provider;
  // The lock keeps a change of target from slipping between this test and the insert.
  const stands = sql`select id from tenant.providers where id = ${id} and record @> ${targetOf(provider)} for share`;
  if (!(await tx.maybeOne(stands))) return;
  // A call's failure is over if this check proves it so, or if it was part of a failure that checks saw too.
  if (source === "check" && state !== "failing") {
    await tx.run(sql`
      delete from tenant.provider_findings where provider_id = ${id} and source = 'call' and state = 'failing'
        and (${kind === "mcp"} or not outlasts_check
          or exists (select from tenant.provider_findings where provider_id = ${id} and source = 'check' and state = 'failing'))`);
  }
  await tx.run(sql`
    insert into tenant.provider_findings (provider_id, source, state, problem, note, outlasts_check, checked_at)
    values (${id}, ${source}, ${state}, ${problem && oneLine(problem).slice(0, MAX_PROBLEM_CHARS)}, ${note}, ${outlastsCheck}, clock_timestamp())
    on conflict (tenant_id, provider_id, source) do update set state = excluded.state, problem = excluded.problem,
      note = excluded.note, outlasts_check = excluded.outlasts_check, checked_at = excluded.checked_at`);
}

export async function forgetFindings(tx: Tx, { id }: Provider): Promise<void> {
  await tx.run(sql`delete from tenant.provider_findings where provider_id = ${id}`);
}

/** The newer finding, unless that is a check which tells less than the last call did. */
export async function healthOf(tx: Tx, { id }: Provider): Promise<Health | undefined> {
  const [newer, older] = await tx.all<Health>(sql`
    select state, problem is null as ok, problem, note, source, checked_at from tenant.provider_findings
    where provider_id = ${id} order by checked_at desc, source`);
  if (!newer || !older) return newer;
  if (newer.source === "call")
    return older.state === "failing" && newer.ok
      ? { ...newer, note: `An earlier check failed: ${older.problem}` }
      : newer;
  if (newer.state === "failing" || (newer.state === "healthy" && older.ok)) return newer;
  const later = older.ok ? "A later check could not tell." : "A later check could not tell whether that is over.";
  return { ...older, note: `${later} ${newer.note ?? newer.problem ?? ""}`.trim() };
}
