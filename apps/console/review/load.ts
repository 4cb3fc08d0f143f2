import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api } from "../api/client.ts";
import { keepFresh, queries } from "../api/queries.ts";
import type { Approval, Draft, Me } from "../api/shapes.ts";
import { digestOf, sha256 } from "./digest.ts";
import { isOpen } from "./states.tsx";

export interface Source {
  slug: string;
  version: number;
  asOf: string;
  sha256: string;
}

/** The part of a filing's subject that has a view of its own. Other commands have none of it. */
interface PackSubject {
  draft?: { id: string; digest: string };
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

export const approvalPath = (id: string): string => `/approvals/${encodeURIComponent(id)}`;

async function loadReview(id: string, me: Me): Promise<Review> {
  const approval = await api<Approval>("GET", approvalPath(id));
  const { request } = approval;
  const pinned: PackSubject = request.command === "file_compliance_pack" ? request.subject : {};
  const draftPath = pinned.draft && `/drafts/${encodeURIComponent(pinned.draft.id)}`;
  const draft = draftPath
    ? await queries.ensureQueryData({ queryKey: [draftPath], queryFn: () => api<Draft>("GET", draftPath) })
    : undefined;
  const checks: [holds: boolean, otherwise: string][] = [
    [(await digestOf(request)) === approval.digest, "The request does not match its digest."],
    [
      (await digestOf(approval.definition)) === request.definition,
      "The command is not the one that the request names.",
    ],
    [request.requester === approval.requester.id, "The requester is not the one that the request names."],
    [request.tenant === me.tenant.id, "The request names another organisation."],
    [
      !draft || (await sha256(draft.content)) === pinned.draft?.digest,
      "The draft is not the one that the request names.",
    ],
  ];
  const mismatches = checks.filter(([holds]) => !holds).map(([, otherwise]) => otherwise);
  return { approval, draft, sources: pinned.documents ?? [], mismatches };
}

export function useReview(id: string, me: Me): UseQueryResult<Review> {
  return useQuery({
    queryKey: ["/approvals", id],
    queryFn: () => loadReview(id, me),
    refetchInterval: ({ state }) => Boolean(state.data && isOpen(state.data.approval.state)) && keepFresh() && WATCH_MS,
  });
}

/** Reads every request again, in lists too. */
export const refreshApprovals = (): Promise<void> => queries.invalidateQueries({ queryKey: ["/approvals"] });
