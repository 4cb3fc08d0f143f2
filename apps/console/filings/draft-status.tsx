import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { DraftStatus, RecordKind } from "#api";
import { keepFresh, queryOf } from "../api/queries.ts";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Go } from "../ui/go.tsx";
import { Text } from "../ui/text.tsx";

export const DRAFT_STATES: Record<DraftStatus["state"], { label: string; tone: Tone; headline: string }> = {
  ready: { label: "Ready", tone: "info", headline: "An author can ask to file this draft" },
  requested: { label: "Requested", tone: "warning", headline: "A request to file this draft is open" },
  rejected: { label: "Rejected", tone: "bad", headline: "A reviewer rejected this draft" },
  blocked: { label: "Blocked", tone: "bad", headline: "A finding blocks this draft" },
  outdated: { label: "Out of date", tone: "neutral", headline: "This draft is out of date" },
  superseded: { label: "Superseded", tone: "neutral", headline: "Another draft was filed for this period" },
  filed: { label: "Filed", tone: "good", headline: "This draft is on the record" },
};

export const useDraftStatus = (id: string): UseQueryResult<DraftStatus> =>
  useQuery({ ...queryOf("GET /drafts/:id/status", { params: { id } }), refetchInterval: keepFresh });

export function DraftBadge({ state }: DraftStatus): ReactNode {
  return <Badge tone={DRAFT_STATES[state].tone}>{DRAFT_STATES[state].label}</Badge>;
}

export function Obstacle({ obstacle }: DraftStatus): ReactNode {
  return (
    obstacle && (
      <p>
        <Text>{obstacle}</Text>
      </p>
    )
  );
}

interface AssembleAgainProps {
  draft: { id: string; period: string; kind: RecordKind };
  children?: string;
}

/** Leads an author to the form, filled in from a draft. */
export function AssembleAgain({ draft, children = "Assemble again" }: AssembleAgainProps): ReactNode {
  return (
    isAmong(useSession().me, AUTHORS) && (
      <Go
        to={`drafts/${draft.kind === "pack" ? "new" : draft.kind}`}
        search={{ period: draft.period, from: draft.id }}
        className="button plain"
      >
        {children}
      </Go>
    )
  );
}
