import type { ReactNode } from "react";
import { MAX_PASSKEYS_PER_MEMBER } from "#core";
import { useAll, useChange } from "../api/queries.ts";
import { freshToken } from "../session/fresh-token.ts";
import { useSession } from "../session/member.ts";
import { decisionToken } from "../session/tokens.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { PasskeyAddition } from "./passkey-addition.tsx";
import { type Passkey, removePasskey } from "./passkey-changes.ts";
import { ContinueWithPasskey, passkeysWorkHere } from "./passkey-origin.tsx";

function Removal({ id, name }: Passkey): ReactNode {
  const { me } = useSession();
  return (
    <Ask
      label="Remove"
      about={name}
      title={`Remove “${name}”?`}
      submit="Remove the passkey"
      danger
      send={async () => removePasskey(await freshToken(me), id)}
    >
      <p>It can sign nothing more, and what it has signed stays valid. Any of your passkeys can confirm this.</p>
    </Ask>
  );
}

const COLUMNS: Column<Passkey>[] = [
  { heading: "Name", cell: ({ name }) => <Text>{name}</Text> },
  { heading: "Added", cell: ({ enrolledAt }) => <Moment at={enrolledAt} /> },
];
const REMOVAL: Column<Passkey> = { heading: "Change", cell: (passkey) => <Removal {...passkey} /> };

function Changes({ held }: { held: number }): ReactNode {
  const { me } = useSession();
  const signIn = useChange(() => freshToken(me));
  if (!passkeysWorkHere(me)) return <ContinueWithPasskey />;
  if (decisionToken()) {
    if (held < MAX_PASSKEYS_PER_MEMBER) return <PasskeyAddition isFirst={held === 0} />;
    return <p>You have {held} passkeys, which is the limit. Remove one to add another.</p>;
  }
  return (
    <>
      {signIn.error && <Refused error={signIn.error} />}
      <div className="actions">
        <Button kind="primary" icon="key" busy={signIn.isPending} onClick={() => signIn.mutate()}>
          {held > 1 ? "Sign in again to add or remove one" : "Sign in again to add one"}
        </Button>
      </div>
    </>
  );
}

export function Passkeys(): ReactNode {
  const { me } = useSession();
  return (
    <Card title="Passkeys">
      <p>A passkey signs the very request that you approve, so an auditor can check that the approval was yours.</p>
      <Loaded query={useAll("GET /me/passkeys")} noun="your passkeys">
        {(rows) => {
          const mayRemove = rows.length > 1 && passkeysWorkHere(me) && decisionToken();
          const columns = mayRemove ? [...COLUMNS, REMOVAL] : COLUMNS;
          return (
            <>
              {rows.length > 0 && <Table label="Passkeys" columns={columns} rows={rows} keyOf={({ id }) => id} />}
              <Changes held={rows.length} />
            </>
          );
        }}
      </Loaded>
      <p className="aside">
        Once you have a passkey, it must confirm each one that you add or remove. Your last one goes only when an admin
        resets your sign-in.
      </p>
    </Card>
  );
}
