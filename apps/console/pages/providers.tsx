import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { Provider } from "../api/shapes.ts";
import { AddProvider } from "../providers/add.tsx";
import { Evidence, Health, KINDS } from "../providers/health.tsx";
import { ADMINS, AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

const COLUMNS: Column<Provider>[] = [
  {
    heading: "Provider",
    cell: ({ name, url }) => (
      <>
        <Go to={`providers/${name}`}>
          <Text>{name}</Text>
        </Go>
        <span className="aside">
          <Text>{url}</Text>
        </span>
      </>
    ),
  },
  { heading: "Kind", cell: ({ kind }) => KINDS[kind] },
  { heading: "Commands", cell: ({ commandCount }) => commandCount },
  {
    heading: "Health",
    cell: (provider) => (
      <>
        <Health provider={provider} />
        {provider.health && (
          <span className="aside">
            <Evidence health={provider.health} />
          </span>
        )}
      </>
    ),
  },
];

function Providers(): ReactNode {
  const { me } = useSession();
  const providers = useAll("GET /providers");
  const add = isAmong(me, ADMINS) && <AddProvider />;
  return (
    <Card title="Behind the gateway" beside={add}>
      <Loaded query={providers} noun="the providers">
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Providers" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} />
          ) : (
            <Empty icon="plus" title="There are no providers yet">
              An MCP server or an OpenAPI service that an admin adds here gets the same sign-in, approvals and ledger as
              a filing.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

export function ProvidersPage(): ReactNode {
  return (
    <Page title="Providers">
      <OnlyFor roles={AUDITORS}>
        <Providers />
      </OnlyFor>
    </Page>
  );
}
