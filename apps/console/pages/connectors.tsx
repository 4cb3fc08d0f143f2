import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { connectCommand } from "#api";
import { api } from "../api/client.ts";
import { keepFresh } from "../api/queries.ts";
import { type Connector, Servers } from "../connectors/servers.tsx";
import { NewConnector, TokenActions } from "../connectors/token.tsx";
import { ADMINS, AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

/** While one is not connected, someone is probably starting it and watching this page. */
const WAITING_MS = 2_000;

function ConnectorCard({ connector, editable }: { connector: Connector; editable: boolean }): ReactNode {
  const { name, connected, lastHeardAt, instances, servers, createdAt } = connector;
  const versions = [...new Set(instances.map(({ version }) => version))].join(", ");
  return (
    <Card title={name} beside={editable && <TokenActions name={name} />}>
      <dl className="facts">
        <Fact name="State">
          <Badge tone={connected ? "good" : "warning"}>
            {connected ? "Connected" : lastHeardAt ? "Away" : "Not connected yet"}
          </Badge>
        </Fact>
        <Fact name="Last heard">{lastHeardAt ? <Moment at={lastHeardAt} /> : "Never"}</Fact>
        {connected && (
          <Fact name="Running">
            <Text>{`${instances.length}, of version ${versions}`}</Text>
          </Fact>
        )}
        <Fact name="Token made">
          <Moment at={createdAt} />
        </Fact>
      </dl>
      {servers.length > 0 && <Servers connector={connector} editable={editable} />}
      {connected && servers.length === 0 && <p className="aside">Its file names no server.</p>}
      <div className="part">
        <p className="aside">
          To start {connected ? "another that shares the work" : "it"}, put its token in this command.
        </p>
        <Copyable name={`the command for ${name}`}>{connectCommand(location.origin, "TOKEN")}</Copyable>
      </div>
    </Card>
  );
}

function Connectors({ editable }: { editable: boolean }): ReactNode {
  const connectors = useQuery({
    queryKey: ["GET /connectors", "all"],
    queryFn: () => api.list("GET /connectors"),
    refetchInterval: ({ state }) =>
      keepFresh() && (state.data?.some((one) => !one.connected) ? WAITING_MS : keepFresh()),
  });
  return (
    <Loaded query={connectors} noun="the connectors">
      {(rows) =>
        rows.length > 0 ? (
          rows.map((connector) => <ConnectorCard key={connector.name} connector={connector} editable={editable} />)
        ) : (
          <Empty icon="plus" title="There are no connectors yet">
            A connector runs in your own network and dials out. It brings stdio servers and private addresses behind the
            gateway, with no inbound port.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function ConnectorsPage(): ReactNode {
  const editable = isAmong(useSession().me, ADMINS);
  return (
    <Page title="Connectors" actions={editable && <NewConnector />}>
      <OnlyFor roles={AUDITORS}>
        <Connectors editable={editable} />
      </OnlyFor>
    </Page>
  );
}
