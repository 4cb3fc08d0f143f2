import type { ReactNode } from "react";
import type { Item, KnownPerson } from "#api";
import { memberUri } from "#core";
import { api } from "../api/client.ts";
import { useAll, usePaged } from "../api/queries.ts";
import { FILTERS, Filters } from "../ledger/filters.tsx";
import { KeptCheckpoint } from "../ledger/kept-checkpoint.tsx";
import { Verification } from "../ledger/verification.tsx";
import { AUDITORS, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Download } from "../ui/download.tsx";
import { useAddress } from "../ui/go.tsx";
import { Json } from "../ui/json.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { nameOf } from "../ui/person.tsx";
import { Empty, Loaded, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

type Entry = Item<"GET /ledger">;

const checkpoint = async (): Promise<string> => (await api.call("GET /ledger/checkpoint")).checkpoint;

function Entries({ people }: { people: KnownPerson[] }): ReactNode {
  const { slug } = useSession().me.tenant;
  const [filter, setFilter] = useAddress(FILTERS);
  const entries = usePaged("GET /ledger", { query: { ...filter, order: "desc" } });
  const names = new Map(people.map((person) => [memberUri(person.id), nameOf(person)]));
  const actorOf = ({ member, system = "" }: Entry["actor"]): string =>
    member ? (names.get(memberUri(member)) ?? member) : system;
  const columns: Column<Entry>[] = [
    { heading: "Entry", cell: ({ seq }) => seq },
    { heading: "When", cell: ({ at }) => <Moment at={at} /> },
    { heading: "Event", cell: ({ type }) => <Text>{type}</Text> },
    { heading: "By", cell: ({ actor }) => <Text>{actorOf(actor)}</Text> },
    {
      heading: "Subject",
      cell: ({ subject, actor, data, hash }) => (
        <details>
          <summary>{names.has(subject) ? <Text>{names.get(subject) ?? ""}</Text> : <Code>{subject}</Code>}</summary>
          <Json value={{ subject, actor, data, hash }} />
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
    <Card title="Entries, newest first" beside={downloads}>
      <Filters filter={filter} people={people} onFilter={setFilter} />
      <PagedList list={entries} noun="entries" empty={none}>
        {(rows) => <Table label="Entries" columns={columns} rows={rows} keyOf={({ seq }) => String(seq)} />}
      </PagedList>
    </Card>
  );
}

function Ledger(): ReactNode {
  return (
    <div className="entries stack">
      <Verification />
      <Loaded query={useAll("GET /ledger/people")} noun="the entries">
        {(people) => <Entries people={people} />}
      </Loaded>
      <KeptCheckpoint />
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
