import type { ApprovalSummary } from "#api";
import { can, type Principal } from "#core";
import { type Sql, sql, type Tx } from "#db";
import { stateIn } from "./approval.ts";
import { SUMMARY_SOURCES, type Unsummarised } from "./summary/requests.ts";

/** A request as lists show it, before its summary is made. */
export type Listed = Omit<ApprovalSummary, "summary"> & Unsummarised & { ledgerSeq: number };

/** The columns of `Listed`. */
export const listedIn = (tx: Tx): Sql => sql`
  id, ${stateIn(tx)} as state, command, title, digest, client, reason, created_at, expires_at, ledger_seq,
  requester_reason, request -> 'input' as input, ${SUMMARY_SOURCES},
  (select jsonb_build_object('id', m.id, 'name', m.name, 'email', m.email)
    from tenant.members m where m.id = requester_id) as requester`;

export const visibleTo = (viewer: Principal): Sql =>
  can(viewer, "seeRequests") ? sql`true` : sql`requester_id = ${viewer.memberId}`;
