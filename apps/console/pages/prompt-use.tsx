import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Rewording } from "#api";
import { api } from "../api/client.ts";
import { keepFresh } from "../api/queries.ts";
import { Host } from "../prompt-use/host.tsx";
import { AUDITORS } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Select } from "../ui/field.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Day } from "../ui/time.tsx";
import { WorkflowTabs } from "../workflows/tabs.tsx";

const PERIODS = [7, 30, 90, 180];

function Wording({ title, description }: Rewording["before"]): ReactNode {
  return (
    <>
      <Text>{title}</Text>
      <p className="aside">
        <Text>{description}</Text>
      </p>
    </>
  );
}

const CHANGES: Column<Rewording>[] = [
  { heading: "First served", cell: ({ day }) => <Day on={day} /> },
  { heading: "Prompt", cell: ({ prompt }) => <Code>{prompt}</Code> },
  { heading: "Before", cell: ({ before }) => <Wording {...before} /> },
  { heading: "After", cell: ({ after }) => <Wording {...after} /> },
];

function Report(): ReactNode {
  const [days, setDays] = useState("30");
  const [prompt, setPrompt] = useState("");
  const query = useQuery({
    queryKey: ["GET /prompt-use", days, prompt],
    queryFn: () => api.call("GET /prompt-use", { query: { days, ...(prompt && { prompt }) } }),
    placeholderData: keepPreviousData,
    refetchInterval: keepFresh,
  });
  return (
    <Loaded query={query} noun="the counts">
      {(use) => (
        <>
          <Card title="Prompt use">
            <p>
              Compare each host with its own past. Hosts are not ranked against each other, because they list at
              different rates: one asks on every turn, and another once a week.
            </p>
            <div className="fields">
              <Select label="Period" value={days} onChange={({ target }) => setDays(target.value)}>
                {PERIODS.map((length) => (
                  <option key={length} value={length}>
                    The last {length} days
                  </option>
                ))}
              </Select>
              <Select label="Prompt" value={prompt} onChange={({ target }) => setPrompt(target.value)}>
                <option value="">All prompts</option>
                {use.prompts.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            </div>
            <p className="aside">
              Counts are by UTC day, name no member, and are kept for {use.retentionDays} days. A host is known by the
              name that it gives itself.
            </p>
          </Card>
          {use.hosts.length === 0 && (
            <Empty icon="clock" title="No host has connected in this time">
              A host appears here a few seconds after its first request.
            </Empty>
          )}
          {use.hosts.map((host) => (
            <Host key={host.host ?? ""} host={host} use={use} />
          ))}
          {use.changes.length > 0 && (
            <Card title="Changes of title and description">
              <Table
                label="Changes"
                columns={CHANGES}
                rows={use.changes}
                keyOf={({ day, prompt }) => `${day} ${prompt}`}
              />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

export function PromptUsePage(): ReactNode {
  return (
    <Page title="Workflows">
      <WorkflowTabs />
      <OnlyFor roles={AUDITORS}>
        <Report />
      </OnlyFor>
    </Page>
  );
}
