import { type ReactNode, useState } from "react";
import type { Item } from "#api";
import { api } from "../api/client.ts";
import { useAll, usePaged } from "../api/queries.ts";
import { type Filter, Filters } from "../ledger/filters.tsx";
import { Verification } from "../ledger/verification.tsx";
import { AUDITORS, useSession } from "../session/member.ts";
import { Download } from "../ui/download.tsx";
import { Json } from "../ui/json.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

type Entry = Item<"GET /ledger">;

const checkpoint = async (): Promise<string> => (await api.call("GET /ledger/checkpoint")).checkpoint;

function Ledger(): ReactNode {
  const { slug } = useSession().me.tenant;
  const [filter, setFilter] = useState<Filter>({});
  const entries = usePaged("GET /ledger", { query: { ...filter, order: "desc" } });
  const members = useAll("GET /members").data ?? [];
  const nameOf = ({ member, system }: Entry["actor"]): string =>
    members.find(({ id }) => id === member)?.name ?? member ?? system ?? "";
  const columns: Column<Entry>[] = [
    { heading: "Entry", cell: ({ seq }) => seq },
    { heading: "When", cell: ({ at }) => <Moment at={at} /> },
    { heading: "Event", cell: ({ type }) => <Text>{type}</Text> },
    { heading: "By", cell: ({ actor }) => <Text>{nameOf(actor)}</Text> },
    {
      heading: "Subject",
      cell: ({ subject, actor, data, hash }) => (
        <details>
          <summary>
            <Code>{subject}</Code>
          </summary>
          <Json value={{ actor, data, hash }} />
        </details>
      ),
    },
  ];
  const downloads = (
    <div className="actions">
      <Download filename={`${slug}-ledger.csv`} from={() => api.send("GET /ledger/export", { query: filter })}>
        Export CSV
      </Download>
      <Download filename={`${slug}-checkpoint.jws`} from={checkpoint}>
        Checkpoint
      </Download>
    </div>
  );
  const none = (
    <Empty icon="info" title="No entry matches">
      Widen the dates, or clear the filters.
    </Empty>
  );
  return (
    <div className="entries stack">
      <Verification />
      <Card title="Entries, newest first" beside={downloads}>
        <Filters members={members} onFilter={setFilter} />
        <PagedList list={entries} noun="entries" empty={none}>
          {(rows) => <Table label="Entries" columns={columns} rows={rows} keyOf={({ seq }) => String(seq)} />}
        </PagedList>
      </Card>
    </div>
  );
}

export function LedgerPage(): ReactNode {
  return (
    <Page title="Ledger">
      <OnlyFor roles={AUDITORS}>
        <Ledger />
      </OnlyFor>
    </Page>
  );
}
