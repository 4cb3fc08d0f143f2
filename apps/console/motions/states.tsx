import type { ReactNode } from "react";
import type { Motion, Run, RunStep } from "../api/shapes.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

type State = Motion["state"] | Run["state"] | RunStep["state"];

const STATES: Record<State, [label: string, tone: Tone]> = {
  on: ["On", "good"],
  off: ["Off", "neutral"],
  paused: ["Paused", "warning"],
  queued: ["Queued", "info"],
  running: ["Running", "info"],
  sending: ["Sending", "info"],
  waiting: ["Waiting", "warning"],
  done: ["Done", "good"],
  skipped: ["Skipped", "neutral"],
  failed: ["Failed", "bad"],
  unknown: ["Outcome unknown", "bad"],
  pending: ["To come", "neutral"],
  not_run: ["Not run", "neutral"],
  cancelled: ["Cancelled", "neutral"],
};

export const CAUSES: Record<string, string> = {
  manual: "By hand",
  schedule: "The schedule",
  change: "A change",
  webhook: "A webhook",
  poll: "Polling",
};

export const labelOf = (state: State): string => STATES[state][0];
export const toneOf = (state: State): Tone => STATES[state][1];

export function MotionBadge({ state }: { state: State }): ReactNode {
  return <Badge tone={toneOf(state)}>{labelOf(state)}</Badge>;
}

export const tokenWords = ({ input, output }: Run["tokens"]): string =>
  input + output === 0 ? "None" : `${input.toLocaleString()} in, ${output.toLocaleString()} out`;
