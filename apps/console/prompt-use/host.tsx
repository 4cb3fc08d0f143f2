import type { ReactNode } from "react";
import type { HostUse, PromptUse } from "#api";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Day } from "../ui/time.tsx";
import { Chart } from "./chart.tsx";
import { MEASURES } from "./measures.ts";

const STANDINGS: Record<HostUse["standing"], { tone: Tone; label: string; meaning: string }> = {
  absent: { tone: "neutral", label: "Was not there", meaning: "It made no request in this period." },
  never_lists: {
    tone: "info",
    label: "Never lists",
    meaning:
      "It was active and did not ask for the prompts, so a better title would not help. Its model can still call get_workflow_template.",
  },
  lists_unpicked: {
    tone: "warning",
    label: "Lists, and nobody picks",
    meaning:
      "It asks for the prompts, and nobody has picked one. The title may be at fault, or the host may hide its menu.",
  },
  picked: { tone: "good", label: "People pick", meaning: "People pick prompts in this host." },
};

const rateOf = ({ lists, gets }: HostUse["period"]): string =>
  lists > 0 ? ((100 * gets) / lists).toLocaleString(undefined, { maximumSignificantDigits: 3 }) : "No lists";

const FIGURES: { label: string; of(counts: HostUse["period"]): string }[] = [
  ...MEASURES.map(({ key, label }) => ({ label, of: (counts: HostUse["period"]) => counts[key].toLocaleString() })),
  { label: "Picks per 100 lists", of: rateOf },
];

const BY_PROMPT: Column<HostUse["prompts"][number]>[] = [
  { heading: "Prompt", cell: ({ name }) => <Code>{name}</Code> },
  { heading: "Picked", cell: ({ gets }) => gets },
  { heading: "Template calls", cell: ({ templates }) => templates },
];

export function Host({ host, use }: { host: HostUse; use: PromptUse }): ReactNode {
  const { standing, period, before, days, prompts } = host;
  const name = host.host ?? "All other hosts";
  const { tone, label, meaning } = STANDINGS[standing];
  const reworded = (day: string): string[] =>
    use.changes.filter((change) => change.day === day).map(({ prompt }) => prompt);
  const byDay: Column<HostUse["days"][number]>[] = [
    { heading: "Day", cell: ({ day }) => <Day on={day} /> },
    { heading: "Requests", cell: ({ requests }) => requests },
    ...MEASURES.map(({ key, label }) => ({ heading: label, cell: (counts: HostUse["period"]) => counts[key] })),
    { heading: "Reworded", cell: ({ day }) => <Text>{reworded(day).join(", ") || "None"}</Text> },
  ];
  return (
    <Card title={name} beside={<Badge tone={tone}>{label}</Badge>}>
      <p>{meaning}</p>
      <dl className="facts">
        {FIGURES.map(({ label, of }) => (
          <Fact key={label} name={label}>
            {of(period)}{" "}
            <span className="aside past">
              {before.requests > 0 ? `Period before: ${of(before)}` : "Not there before"}
            </span>
          </Fact>
        ))}
      </dl>
      {days.length > 0 && (
        <>
          <Chart days={days} use={use} />
          <details>
            <summary>The numbers</summary>
            {prompts.length > 0 && (
              <Table label={`${name}, by prompt`} columns={BY_PROMPT} rows={prompts} keyOf={(prompt) => prompt.name} />
            )}
            <Table label={`${name}, by day`} columns={byDay} rows={days} keyOf={({ day }) => day} />
          </details>
        </>
      )}
    </Card>
  );
}
