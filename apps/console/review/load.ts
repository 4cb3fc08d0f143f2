import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { draftIdOf, mismatchesOf, UNSETTLED_STATES } from "#api";
import { api } from "../api/client.ts";
import { keepFresh, queries, queryOf } from "../api/queries.ts";
import type { Approval, Draft, Me } from "../api/shapes.ts";

export interface Source {
  slug: string;
  version: number;
  asOf: string;
  sha256: string;
}

/** The part of a filing's subject that has a view of its own. Other commands have none of it. */
interface PackSubject {
  documents?: Source[];
}

export interface Review {
  approval: Approval;
  draft: Draft | undefined;
  sources: Source[];
  /** What does not match the digest that a decision would quote. */
  mismatches: string[];
}

/** A requester and a second reviewer wait on this page for other people's decisions. */
const WATCH_MS = 5_000;

export async function loadReview(id: string, me: Me): Promise<Review> {
  const approval = await api.call("GET /approvals/:id", { params: { id } });
  const { request } = approval;
  const pinned: PackSubject = request.command === "file_compliance_pack" ? request.subject : {};
  const draftId = draftIdOf(approval);
  const draft = draftId
    ? await queries.ensureQueryData(queryOf("GET /drafts/:id", { params: { id: draftId } }))
    : undefined;
  const mismatches = await mismatchesOf({ id, tenantId: me.tenant.id, approval, draft });
  return { approval, draft, sources: pinned.documents ?? [], mismatches };
}

export function useReview(id: string, me: Me): UseQueryResult<Review> {
  return useQuery({
    queryKey: ["GET /approvals", id],
    queryFn: () => loadReview(id, me),
    refetchInterval: ({ state }) =>
      Boolean(state.data && UNSETTLED_STATES.includes(state.data.approval.state)) && keepFresh() && WATCH_MS,
  });
}

/** Reads every request again, in lists too. */
export const refreshApprovals = (): Promise<void> =>
  queries.invalidateQueries({
    predicate: ({ queryKey: [route] }) => route === "GET /approvals" || route === "GET /inbox",
  });
