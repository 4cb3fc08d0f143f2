import type { ReactNode } from "react";
import type { Rule } from "#api";
import { isRecord, memberLabel } from "#core";
import type { Approval } from "../api/shapes.ts";
import { describeRule } from "../settings/rule-words.ts";
import { Badge } from "../ui/badge.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Json } from "../ui/json.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { isHeldChange } from "./origin.ts";

interface RuleRow {
  term: string;
  now: string;
  after: string;
}

const RULE_COLUMNS: Column<RuleRow>[] = [
  { heading: "Term", cell: ({ term }) => term },
  { heading: "Now", cell: ({ now }) => <Text>{now}</Text> },
  {
    heading: "After",
    cell: ({ now, after }) => (
      <span className="badges">
        <Text>{after}</Text>
        {now !== after && <Badge tone="warning">Changes</Badge>}
      </span>
    ),
  },
];

/** A copy in which each member's id is replaced by who they are. The exact request, below, keeps the ids. */
function withNames<T>(value: T, { people }: Approval): T {
  const labels = new Map(people.map((person) => [person.id, memberLabel(person) + (person.left ? " (left)" : "")]));
  return JSON.parse(JSON.stringify(value), (_key, part) => {
    // A table from ids to addresses becomes a list of people.
    const keys = isRecord(part) ? Object.keys(part) : [];
    if (keys.length > 0 && keys.every((key) => labels.has(key))) return keys.map((key) => labels.get(key));
    return labels.get(part) ?? part;
  });
}

function RuleChange({ input, subject }: Approval["request"]): ReactNode {
  const [now, after] = [subject.ruleNow, input.rule].map((rule) => describeRule(rule as Rule, (name) => name));
  const rows = Object.entries(now ?? {}).map(([term, words]) => ({ term, now: words, after: after?.[term] ?? "" }));
  return <Table label="The rule, now and after" columns={RULE_COLUMNS} rows={rows} keyOf={({ term }) => term} />;
}

function Value({ value }: { value: unknown }): ReactNode {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string") return <Text>{value}</Text>;
  const words = Array.isArray(value) && value.every((item) => typeof item === "string");
  return words ? <Text>{value.join(", ") || "None"}</Text> : <Json value={value} />;
}

const labelOf = (key: string): string =>
  key
    .replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replaceAll("_", " ")
    .replace(/^./, (first) => first.toUpperCase());

function Values({ title, values }: { title: string; values: object }): ReactNode {
  const entries = Object.entries(values);
  if (entries.length === 0) return null;
  return (
    <div className="part">
      <h3>{title}</h3>
      <dl className="facts">
        {entries.map(([key, value]) => (
          <Fact key={key} name={<Text>{labelOf(key)}</Text>}>
            <Value value={value} />
          </Fact>
        ))}
      </dl>
    </div>
  );
}

type Settings = Record<string, unknown>;

/** A change to a provider holds all of its settings twice. What a reviewer needs is those that differ. */
function Subject({ subject }: { subject: Settings }): ReactNode {
  const { before, after, ...rest } = subject as { before?: Settings | null; after?: Settings };
  if (typeof after?.kind !== "string") return <Values title="What it acts on" values={subject} />;
  const changed = Object.keys({ ...after, ...before }).filter(
    (key) => JSON.stringify(before?.[key]) !== JSON.stringify(after[key]),
  );
  return (
    <>
      <Values title="What it acts on" values={rest} />
      {changed.map((key) => (
        <div key={key} className="part">
          <h3>{labelOf(key)}</h3>
          <Json value={before ? { now: before[key] ?? null, after: after[key] ?? null } : after[key]} />
        </div>
      ))}
    </>
  );
}

/** A request that has no draft, in words. All but people's names comes from what the digest covers. */
export function Proposal({ approval }: { approval: Approval }): ReactNode {
  const request = withNames(approval.request, approval);
  const { command, input, subject } = request;
  const { description } = approval.definition as { description?: string };
  return (
    <Card title="What is asked for">
      {/* Any other command's description is written for a model. */}
      {description && isHeldChange(approval) && (
        <p>
          <Text>{description}</Text>
        </p>
      )}
      {command === "set_approval_rule" ? (
        <RuleChange {...request} />
      ) : (
        <>
          <Values title="The requester's choices" values={input} />
          <Subject subject={subject} />
        </>
      )}
    </Card>
  );
}
