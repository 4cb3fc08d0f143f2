import type { ReactNode } from "react";
import { Fact } from "./card.tsx";
import { Code, Marked } from "./text.tsx";

/** Deeper than this, more indentation would leave no room for the values. */
const MAX_LEVELS = 3;

/** Any JSON value, whole. A string keeps its line breaks, and its quotes tell it from a number. */
export function Json({ value, level = 0 }: { value: unknown; level?: number }): ReactNode {
  if (typeof value === "string") {
    return (
      <code className="json-string">
        <Marked>{value}</Marked>
      </code>
    );
  }
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || level >= MAX_LEVELS) return <Code>{JSON.stringify(value)}</Code>;
  return (
    <dl className="json">
      {entries.map(([key, child]) => (
        <Fact key={key} name={<Code>{Array.isArray(value) ? `[${key}]` : key}</Code>}>
          <Json value={child} level={level + 1} />
        </Fact>
      ))}
    </dl>
  );
}
