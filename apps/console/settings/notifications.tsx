import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { useChange, useResource } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused, ShownOnce } from "../ui/outcome.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { spellOut, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

const KINDS = { slack: "Slack-compatible", webhook: "Signed webhook" };

type Channel = Output<"GET /notifications">["channels"][number];

async function sendTest(id: string): Promise<void> {
  const { ok, error } = await api.call("POST /notifications/channels/:id/test", { params: { id } });
  if (!ok)
    throw new Error(
      `The test did not arrive. Check the receiver, or remove it and add its address again. ${error ?? ""}`,
    );
}

function Delivery({ lastDeliveredAt, lastError }: Channel): ReactNode {
  return (
    <>
      {lastDeliveredAt ? <Moment at={lastDeliveredAt} /> : "Never"}
      {lastError && (
        <p className="field-error">
          <Text>{lastError}</Text>
        </p>
      )}
    </>
  );
}

function AddChannel(): ReactNode {
  return (
    <Ask
      label="Add a channel"
      title="Add a channel"
      submit="Add"
      send={(form) =>
        api.call("POST /notifications/channels", {
          body: {
            kind: textIn(form, "kind") as Channel["kind"],
            url: textIn(form, "url"),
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
      <Select label="Kind" name="kind" hint="A signed webhook also receives the ledger's checkpoints.">
        {Object.entries(KINDS).map(([kind, label]) => (
          <option key={kind} value={kind}>
            {label}
          </option>
        ))}
      </Select>
      <Input
        label="Address"
        hint="Afterwards only its host is shown."
        name="url"
        type="url"
        autoComplete="off"
        required
      />
    </Ask>
  );
}

function Channels({ channels }: { channels: Channel[] }): ReactNode {
  const test = useChange(sendTest);
  const columns: Column<Channel>[] = [
    { heading: "Host", cell: ({ host }) => <Text>{host}</Text> },
    { heading: "Kind", cell: ({ kind }) => KINDS[kind] },
    { heading: "Delivered", cell: (channel) => <Delivery {...channel} /> },
    {
      heading: "Change",
      cell: ({ id, host }) => (
        <div className="actions">
          <Button aria-label={`Send a test: ${spellOut(host)}`} busy={test.isPending} onClick={() => test.mutate(id)}>
            Send a test
          </Button>
          <Ask
            label="Remove"
            about={host}
            title={`Remove the channel to ${host}?`}
            submit="Remove"
            danger
            send={() => api.call("DELETE /notifications/channels/:id", { params: { id } })}
          >
            <p>Nothing more is sent to it.</p>
          </Ask>
        </div>
      ),
    },
  ];
  return (
    <Card title="Channels" beside={<AddChannel />}>
      {test.isSuccess && <Notice tone="good" title="The test arrived" announce />}
      {test.error && <Refused error={test.error} />}
      {channels.length > 0 ? (
        <Table label="Channels" columns={columns} rows={channels} keyOf={({ id }) => id} />
      ) : (
        <p className="aside">There are none. Add one to tell a chat room or another system about requests.</p>
      )}
    </Card>
  );
}

export function Notifications(): ReactNode {
  return (
    <Loaded query={useResource("GET /notifications")} noun="the notification settings">
      {({ email, channels }) => (
        <>
          <Card title="Email" beside={<Badge tone={email ? "good" : "warning"}>{email ? "On" : "Not set up"}</Badge>}>
            <p>
              A notification says that a request was opened, is about to expire, was decided, became void or was filed.
              It carries a link and no content, and grants nothing.
            </p>
            {!email && <p className="aside">No email is sent until your operator gives Countersign an SMTP server.</p>}
          </Card>
          <Channels channels={channels} />
        </>
      )}
    </Loaded>
  );
}
