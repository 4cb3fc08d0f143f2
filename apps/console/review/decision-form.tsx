import { type ReactNode, useRef, useState } from "react";
import { MAX_COMMENT_CHARS } from "#core";
import { ContinueWithPasskey, passkeysWorkHere } from "../account/passkey-origin.tsx";
import type { Approval } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import type { DecisionIntent } from "../session/oauth.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { unsentComment } from "./decide.ts";

interface DecisionFormProps {
  approval: Approval;
  busy: boolean;
  onDecide(intent: DecisionIntent): void;
}

/** Not a `<form>`, so that Enter cannot approve or reject. */
export function DecisionForm({ approval: { id, digest, terms }, busy, onDecide }: DecisionFormProps): ReactNode {
  const { me } = useSession();
  const unsent = unsentComment(me.id, id);
  const [comment, setComment] = useState(() => unsent.read() ?? "");
  const [needsReason, setNeedsReason] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  const signs = me.passkey !== null && passkeysWorkHere(me);

  function choose(decision: DecisionIntent["decision"], withPasskey = false): void {
    const unexplained = decision === "reject" && comment.trim() === "";
    setNeedsReason(unexplained);
    if (unexplained) box.current?.focus();
    else onDecide({ memberId: me.id, approvalId: id, digest, decision, comment, withPasskey });
  }

  return (
    <>
      {terms.requirePasskey && !me.passkey && (
        <Notice tone="warning" title="Approving needs a passkey">
          <p>
            <Go to="account">Add one to your account</Go>, then come back. You can reject without it.
          </p>
        </Notice>
      )}
      {me.passkey && !signs && <ContinueWithPasskey />}
      <Field
        label="Comment or reason"
        hint="Needed to reject. The requester and their host will see it."
        error={needsReason ? "Say why you reject it, so that the requester knows what to change." : undefined}
      >
        {(control) => (
          <textarea
            {...control}
            ref={box}
            rows={4}
            maxLength={MAX_COMMENT_CHARS}
            value={comment}
            onChange={({ target }) => {
              setComment(target.value);
              setNeedsReason(false);
              unsent.write(target.value);
            }}
          />
        )}
      </Field>
      <div className="choices">
        {signs && (
          <Button kind="primary" icon="key" busy={busy} onClick={() => choose("approve", true)}>
            Approve with passkey
          </Button>
        )}
        {!terms.requirePasskey && (
          <Button kind={signs ? "plain" : "primary"} icon="check" busy={busy} onClick={() => choose("approve")}>
            {signs ? "Approve without it" : "Approve"}
          </Button>
        )}
        <Button kind="danger" icon="cross" busy={busy} onClick={() => choose("reject")}>
          Reject
        </Button>
      </div>
      <p className="aside">
        Your decision goes on record under your name and cannot be taken back. It needs a fresh sign-in, so you may be
        asked to sign in again.
      </p>
    </>
  );
}
