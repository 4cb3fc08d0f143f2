import type { ReactNode } from "react";

export type Tone = "neutral" | "good" | "warning" | "bad" | "info";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}
