import type { ReactNode } from "react";
import type { ApprovalState } from "../api/shapes.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

interface Wording {
  label: string;
  tone: Tone;
  headline: string;
  next: string;
}

export const STATES: Record<ApprovalState, Wording> = {
  pending: {
    label: "Pending",
    tone: "warning",
    headline: "Waiting for a decision",
    next: "Nothing runs until it is approved.",
  },
  approved: {
    label: "Approved",
    tone: "info",
    headline: "Approved, and not yet run",
    next: "It runs once, when the requester runs it here or their host makes the same call again.",
  },
  running: {
    label: "Running",
    tone: "info",
    headline: "Approved, and running now",
    next: "The result will appear here.",
  },
  done: {
    label: "Done",
    tone: "good",
    headline: "Approved and carried out",
    next: "It ran once, exactly as shown here.",
  },
  failed: {
    label: "Failed",
    tone: "bad",
    headline: "Approved, but it did not succeed",
    next: "Another attempt needs a new request.",
  },
  unknown: {
    label: "Outcome unknown",
    tone: "bad",
    headline: "It may have run, and its outcome was lost",
    next: "Nothing retries by itself. A reviewer must find out whether it took effect.",
  },
  rejected: {
    label: "Rejected",
    tone: "bad",
    headline: "Rejected, so nothing ran",
    next: "Its requester can mend it, or ask again in person. Their host cannot.",
  },
  withdrawn: {
    label: "Withdrawn",
    tone: "neutral",
    headline: "Withdrawn by the requester, so nothing ran",
    next: "Another attempt needs a new request.",
  },
  expired: {
    label: "Expired",
    tone: "neutral",
    headline: "Its time ran out, so nothing ran",
    next: "Another attempt needs a new request.",
  },
  void: {
    label: "Void",
    tone: "neutral",
    headline: "Something changed after it was asked for, so nothing ran",
    next: "The requester must start again from how things are now.",
  },
};

export const isOpen = (state: ApprovalState): boolean => ["pending", "approved", "running"].includes(state);

export function StateBadge({ state }: { state: ApprovalState }): ReactNode {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}
