import type { ApprovalRequest, ApprovalState, Rule } from "#api";
import type { Permission } from "#core";
import { type Sql, sql, type Tx } from "#db";
import type { WriteTx } from "#ledger";

export interface Approval {
  id: string;
  state: ApprovalState;
  command: string;
  /** The provider whose command it is. */
  provider: string | null;
  title: string;
  requesterId: string;
  client: { id: string; name: string };
  request: ApprovalRequest;
  definition: Record<string, unknown>;
  digest: string;
  inputDigest: string;
  permission: Permission;
  ruleName: string;
  rule: Rule;
  eligible: string[];
  /** Why it was rejected, became void, or was lost. */
  reason: string | null;
  result: Record<string, unknown> | null;
  /** What the service answered after reviewers had resolved the request. */
  lateAnswer: "done" | "failed" | null;
  /** Why the requester wants the call, in their own words or their model's. */
  requesterReason: string | null;
  createdAt: Date;
  expiresAt: Date;
  closedAt: Date | null;
  ledgerSeq: number;
}

/** The name of the one approval rule for all changes under dual control. */
export const DUAL_CONTROL_RULE = "dual_control";

export const approvalUri = (id: string): string => `approvals://requests/${id}`;

/** The link grants nothing: whoever opens it must sign in. */
export const reviewUrl = (origin: string, tenantSlug: string, id: string): string =>
  `${origin}/t/${tenantSlug}/approvals/${id}`;

export const IS_OPEN: Sql = sql`state in ('pending', 'approved')`;

/**
 * A request's state by Postgres's clock: `expired` from its deadline on and `unknown` once its lease ends, even if the
 * job that records this has not run yet.
 */
export function stateIn(tx: Tx | WriteTx): Sql {
  // A write uses one fixed time, so a request cannot expire between two of its statements.
  const now = "now" in tx ? sql`${tx.now}` : sql`now()`;
  return sql`case when ${IS_OPEN} and expires_at <= ${now} then 'expired'
    when state = 'running' and lease_until <= ${now} then 'unknown' else state end`;
}

export const columnsIn = (tx: Tx): Sql => sql`
  id, ${stateIn(tx)} as state, command, definition ->> 'provider' as provider, title, requester_id, client, request, definition, digest, input_digest,
  permission, rule_name, rule, eligible, reason, result, late_answer, requester_reason, created_at, expires_at,
  closed_at, ledger_seq`;
