import type { ReactNode } from "react";
import type { Item } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Go } from "../ui/go.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

type Grant = Item<"GET /grants">;

const COLUMNS: Column<Grant>[] = [
  { heading: "Host", cell: ({ clientName }) => <Text>{clientName}</Text> },
  { heading: "Acts as", cell: ({ email }) => <Text>{email}</Text> },
  { heading: "Since", cell: ({ createdAt }) => <Moment at={createdAt} /> },
  {
    heading: "Access",
    cell: ({ id, clientName, email }) => (
      <Ask
        label="Revoke"
        about={`${clientName}, ${email}`}
        title={`Revoke “${clientName}”?`}
        submit="Revoke"
        danger
        send={() => api.call("DELETE /grants/:id", { params: { id } })}
      >
        <p>
          It loses its access at once. <Text>{email}</Text> can connect it again by signing in.
        </p>
      </Ask>
    ),
  },
];

export function Grants({ whose }: { whose: "mine" | "everyone's" }): ReactNode {
  const { me } = useSession();
  // Each console tab holds a grant too, which signing out ends.
  const listed = ({ clientId, memberId }: Grant): boolean =>
    clientId !== "countersign-console" && (whose !== "mine" || memberId === me.id);
  return (
    <Card title="Connected hosts" beside={<span className="aside">Each chose its own name</span>}>
      <Loaded query={useAll("GET /grants")} noun="the hosts">
        {(grants) =>
          grants.some(listed) ? (
            <Table label="Connected hosts" columns={COLUMNS} rows={grants.filter(listed)} keyOf={({ id }) => id} />
          ) : (
            <Empty icon="info" title="No host is connected">
              <Go to="connect">Connect one</Go>, and it appears here.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
