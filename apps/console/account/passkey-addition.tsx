import { type ReactNode, useState } from "react";
import { useChange } from "../api/queries.ts";
import { freshToken } from "../session/fresh-token.ts";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Input } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Text } from "../ui/text.tsx";
import { addFirstPasskey, addFurtherPasskey, type MadePasskey, makePasskey } from "./passkey-changes.ts";

function Confirmation({ made, onEnd }: { made: MadePasskey; onEnd(added: boolean): void }): ReactNode {
  const { me } = useSession();
  const add = useChange(async () => {
    await addFurtherPasskey(await freshToken(me), made);
    onEnd(true);
  });
  return (
    <>
      <Notice tone="info" title="One more step" announce>
        <p>
          “<Text>{made.name}</Text>” is not added yet. Confirm it with a passkey that you had before.
        </p>
      </Notice>
      {add.error && <Refused error={add.error} />}
      <div className="actions">
        <Button kind="primary" icon="key" busy={add.isPending} onClick={() => add.mutate()}>
          Confirm with an earlier passkey
        </Button>
        <Button busy={add.isPending} onClick={() => onEnd(false)}>
          Cancel
        </Button>
      </div>
    </>
  );
}

/** Making a passkey and signing for it are two presses, because a browser asks for a passkey only after one. */
export function PasskeyAddition({ isFirst }: { isFirst: boolean }): ReactNode {
  const { me } = useSession();
  const [waiting, setWaiting] = useState<MadePasskey>();
  const [added, setAdded] = useState(false);
  const make = useChange(async (form: FormData) => {
    setAdded(false);
    const token = await freshToken(me);
    const made = await makePasskey(token, textIn(form, "name") || "Passkey");
    if (!isFirst) return setWaiting(made);
    await addFirstPasskey(token, made);
    setAdded(true);
  });
  function end(confirmed: boolean): void {
    setWaiting(undefined);
    setAdded(confirmed);
  }
  if (waiting) return <Confirmation made={waiting} onEnd={end} />;
  return (
    <>
      {added && <Notice tone="good" title="Your passkey is ready" announce />}
      <Form change={make} submit="Create a passkey" onDone={(_, form) => form.reset()}>
        <Input label="Name of the new passkey" hint="Such as Laptop or Phone." name="name" autoComplete="off" />
      </Form>
    </>
  );
}
