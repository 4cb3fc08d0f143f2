import { isEvent, type LedgerEntry } from "#api";
import { ANY_OPEN_PROVIDER_REQUEST, anyRequest, openRequests, revalidateOpenRequests, voidRequests } from "#approvals";
import type { Catalog } from "#catalog";
import { type Actor, idsIn, SYSTEM } from "#core";
import { enqueue, type Sql, sql } from "#db";
import type { Tokens } from "#identity";
import type { Ledger, WriteTx } from "#ledger";
import { adoptInvited } from "./scim/membership.ts";
import { SYNC_COMMAND, syncTeams } from "./sync.ts";

export const TEAMS_JOB = "settle_teams";

/** The job's two kinds of work, which are also its ids. */
type Work = "sync" | "requests";

/** In the transaction in which the identity provider gave someone other roles or groups. */
export async function afterRightsChanged(tx: WriteTx, by: Actor): Promise<void> {
  await syncTeams(tx, by);
  await revalidateOpenRequests(tx, by);
}

/** The work that an entry makes due, if a query finds a row. */
function dueAfter(entry: LedgerEntry): [Work, Sql] | undefined {
  if (
    isEvent(entry, "approval.approved", "approval.rejected", "approval.expired", "approval.void", "approval.resolved")
  ) {
    const [id] = idsIn(entry.subject);
    return ["sync", anyRequest({ id, command: SYNC_COMMAND })];
  }
  if (entry.type.startsWith("group.")) return ["requests", ANY_OPEN_PROVIDER_REQUEST];
  if (isEvent(entry, "member.joined") && "invitation" in entry.data)
    return ["sync", sql`select from tenant.scim_users`];
  if (isEvent(entry, "identity_provider.activated", "identity_provider.deactivated"))
    return ["sync", sql`select from tenant.groups where source = 'identity_provider'`];
  if (/^(dual_control|rule|provider)\./.test(entry.type) || isEvent(entry, "member.roles_changed", "member.removed"))
    return ["sync", sql`select from tenant.groups where waiting is not null`];
  return undefined;
}

export async function onEntryForTeams(tx: WriteTx, entry: LedgerEntry): Promise<void> {
  const due = dueAfter(entry);
  if (due && (await tx.maybeOne(sql`${due[1]} limit 1`))) await enqueue(tx, TEAMS_JOB, due[0], { isOnly: true });
}

interface Context {
  ledger: Ledger;
  tokens: Tokens;
  catalog: Catalog;
}

/** Policy is checked again before a request runs. This spares reviewers those that a change of teams has doomed. */
async function voidDenied({ ledger, tokens, catalog }: Context, tenantId: string): Promise<void> {
  for (const { id, requesterId, command, definition, request } of await ledger.read(tenantId, (tx) =>
    openRequests(tx),
  )) {
    const by = definition.provider ? await tokens.forJob(tenantId, requesterId) : undefined;
    if (!by) continue;
    const policy = (await catalog.command(by, command))?.policy?.();
    if (!policy || !(await policy.evaluator.evaluate(by, policy.target, request.input)).denial) continue;
    await ledger.write(tenantId, (tx) =>
      voidRequests(tx, SYSTEM, { id }, "Policy no longer lets its requester make this call."),
    );
  }
}

export async function settleTeams(context: Context, tenantId: string, work: string): Promise<void> {
  if (work === ("requests" satisfies Work)) return voidDenied(context, tenantId);
  await context.ledger.write(tenantId, async (tx) => {
    await adoptInvited(tx);
    await syncTeams(tx, SYSTEM);
  });
}
