import type { ReactNode } from "react";
import type { Provider } from "../api/shapes.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

export const KINDS: Record<Provider["kind"], string> = { mcp: "MCP server", openapi: "OpenAPI service" };

type Known = NonNullable<Provider["health"]>;

const STATES: Record<Known["state"], { label: string; tone: Tone }> = {
  healthy: { label: "Healthy", tone: "good" },
  unconfirmed: { label: "Not confirmed", tone: "warning" },
  failing: { label: "Failing", tone: "bad" },
};

export function Health({ provider: { health, changeDigest } }: { provider: Provider }): ReactNode {
  const { label, tone } = health ? STATES[health.state] : { label: "Not checked", tone: "neutral" as const };
  return (
    <span className="badges">
      <Badge tone={tone}>{label}</Badge>
      {changeDigest && <Badge tone="warning">Change held back</Badge>}
    </span>
  );
}

/** When the health was last known, and from what. */
export function Evidence({ health: { source, checkedAt, problem, note } }: { health: Known }): ReactNode {
  return (
    <>
      Last known from a {source} on <Moment at={checkedAt} />. <Text>{[problem, note].filter(Boolean).join(" ")}</Text>
    </>
  );
}

export function HealthReport({ provider: { health } }: { provider: Provider }): ReactNode {
  if (!health) return <p className="aside">No check or call has tried its present address and credential.</p>;
  const evidence = <Evidence health={health} />;
  if (health.state === "healthy") return <p className="aside">{evidence}</p>;
  const title = health.state === "failing" ? `The last ${health.source} failed` : "The check could not tell";
  return (
    <Notice tone={STATES[health.state].tone} title={title}>
      <p>{evidence}</p>
    </Notice>
  );
}
