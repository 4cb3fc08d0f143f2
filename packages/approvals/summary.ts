import { can, type Principal } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { stateIn } from "./approval.ts";

/** The columns of an `ApprovalSummary`, and `ledger_seq`. */
export const summaryIn = (tx: Tx): Sql => sql`
  id, ${stateIn(tx)} as state, command, title, digest, client, reason, created_at, expires_at, ledger_seq,
  request -> 'input' as input,
  (select jsonb_build_object('id', m.id, 'name', m.name, 'email', m.email)
    from tenant.members m where m.id = requester_id) as requester`;

export const visibleTo = (viewer: Principal): Sql =>
  can(viewer, "seeRequests") ? sql`true` : sql`requester_id = ${viewer.memberId}`;
