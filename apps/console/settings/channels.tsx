import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { AskToEdit, sourceAt } from "../saving/editor.tsx";
import { useTyped } from "../saving/form-state.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused, ShownOnce } from "../ui/outcome.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { spellOut, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { EditScope, TeamField } from "./channel-scope.tsx";

type Channel = Output<"GET /notifications">["channels"][number];

const KINDS: Record<Channel["kind"], string> = {
  slack: "Slack-compatible",
  webhook: "Signed webhook",
  email: "Email address",
};

async function sendTest({ id, name, kind }: Channel): Promise<string> {
  const { ok, error } = await api.call("POST /notifications/channels/:id/test", { params: { id } });
  if (!ok) throw new Error(`The test did not arrive at ${name}. ${error ?? ""}`);
  // A mail server that takes a message may still fail to deliver it.
  return kind === "email" ? `The mail server took the test for ${name}` : `The test arrived at ${name}`;
}

function Delivery({ lastDeliveredAt, lastError, stoppedAt, pausedUntil }: Channel): ReactNode {
  return (
    <>
      {lastDeliveredAt ? <Moment at={lastDeliveredAt} /> : "Never"}
      {lastError && (
        <p className="field-error">
          <Text>{lastError}</Text>
        </p>
      )}
      {stoppedAt && <p className="field-error">Stopped: nothing is sent until a test arrives.</p>}
      {pausedUntil && !stoppedAt && (
        <p>
          Paused at the receiver's wish. Sending goes on: <Moment at={pausedUntil} />
        </p>
      )}
    </>
  );
}

function NewChannel({ hasMail }: { hasMail: boolean }): ReactNode {
  const kind = useTyped<Channel["kind"]>("kind", "slack");
  return (
    <>
      <Select label="Kind" name="kind" hint="A signed webhook also receives the ledger's checkpoints.">
        {Object.entries(KINDS).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
      {kind === "email" ? (
        <Input
          key="address"
          label="Address"
          hint={hasMail ? "Such as a shared mailbox." : "It gets nothing until your operator sets up email."}
          name="address"
          type="email"
          required
        />
      ) : (
        <Input
          key="url"
          label="Address"
          hint="Afterwards only its host is shown."
          name="url"
          type="url"
          secret
          autoComplete="off"
          required
        />
      )}
      <Input label="Name" hint="Left empty, it is the address or the host." name="name" autoComplete="off" />
      <TeamField />
    </>
  );
}

function AddChannel({ hasMail }: { hasMail: boolean }): ReactNode {
  return (
    <Ask
      label="Add a channel"
      title="Add a channel"
      submit="Add"
      send={(form) =>
        api.call("POST /notifications/channels", {
          body: {
            kind: textIn(form, "kind") as Channel["kind"],
            url: textIn(form, "url") || undefined,
            address: textIn(form, "address") || undefined,
            name: textIn(form, "name") || undefined,
            team: textIn(form, "team") || undefined,
          },
        })
      }
      answer={({ secret }) =>
        secret ? (
          <ShownOnce title="The signing secret" secret={secret}>
            The receiver checks each message with it, as Standard Webhooks describes.
          </ShownOnce>
        ) : (
          <Notice tone="good" title="The channel is added" announce />
        )
      }
    >
      <NewChannel hasMail={hasMail} />
    </Ask>
  );
}

function RenameChannel({ id, name }: Channel): ReactNode {
  return (
    <AskToEdit
      label="Rename"
      about={name}
      formName={`Rename ${id}`}
      title={`Rename ${name}`}
      submit="Save"
      source={sourceAt("GET /notifications/channels/:id", { params: { id } })}
      save={(form, { headers }) =>
        api.call("PATCH /notifications/channels/:id", { params: { id }, body: { name: textIn(form, "name") }, headers })
      }
    >
      {(stored) => <Input label="Name" name="name" defaultValue={stored.name} autoComplete="off" required />}
    </AskToEdit>
  );
}

export function Channels({ channels, hasMail }: { channels: Channel[]; hasMail: boolean }): ReactNode {
  const test = useChange(sendTest);
  const columns: Column<Channel>[] = [
    { heading: "Name", cell: ({ name }) => <Text>{name}</Text> },
    {
      heading: "Kind",
      cell: ({ kind, address, host }) => (
        <>
          {KINDS[kind]}
          <span className="aside">
            <Text>{address ?? host}</Text>
          </span>
        </>
      ),
    },
    {
      heading: "Serves",
      cell: ({ team, showSummary }) => (
        <>
          <Text>{team ? `The team ${team}` : "Everyone"}</Text>
          <span className="aside">{showSummary ? "With summaries" : "Links only"}</span>
        </>
      ),
    },
    { heading: "Delivered", cell: (channel) => <Delivery {...channel} /> },
    {
      heading: "Change",
      cell: (channel) => (
        <div className="actions">
          <Button
            aria-label={`Send a test: ${spellOut(channel.name)}`}
            busy={test.isPending}
            onClick={() => test.mutate(channel)}
          >
            Send a test
          </Button>
          <RenameChannel {...channel} />
          <EditScope {...channel} />
          <Ask
            label="Remove"
            about={channel.name}
            title={`Remove the channel ${channel.name}?`}
            submit="Remove"
            danger
            send={() => api.call("DELETE /notifications/channels/:id", { params: { id: channel.id } })}
          >
            <p>Nothing more is sent to it.</p>
          </Ask>
        </div>
      ),
    },
  ];
  return (
    <Card title="Channels" beside={<AddChannel hasMail={hasMail} />}>
      {test.isSuccess && <Notice tone="good" title={test.data} announce />}
      {test.error && <Refused error={test.error} />}
      {channels.length > 0 ? (
        <Table label="Channels" columns={columns} rows={channels} keyOf={({ id }) => id} />
      ) : (
        <p className="aside">
          There are none. Add one to tell a mailbox, a chat room or another system about requests.
        </p>
      )}
    </Card>
  );
}
