import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { MAX_COMMENT_CHARS } from "#core";
import { ContinueWithPasskey, passkeysWorkHere } from "../account/passkey-origin.tsx";
import { ApiError } from "../api/client.ts";
import type { Approval } from "../api/shapes.ts";
import { refreshApprovals } from "../review/load.ts";
import { useSession } from "../session/member.ts";
import { decisionToken } from "../session/tokens.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Field } from "../ui/field.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { type Batch, type Choice, type Decided, decideAll } from "./decide.ts";

const requests = (count: number): string => `${count} ${count === 1 ? "request" : "requests"}`;

function Outcomes({ decided, decision }: { decided: Decided[]; decision: Batch["decision"] }): ReactNode {
  const refused = decided.filter(({ ok }) => !ok);
  const done = `You ${decision === "approve" ? "approved" : "rejected"} ${requests(decided.length - refused.length)}`;
  if (refused.length === 0) return <Notice tone="good" title={done} announce />;
  return (
    <Notice tone="bad" title={`${done}. Not recorded: ${refused.length}`} announce>
      {refused.map(({ approval, detail }) => (
        <p key={approval.id}>
          <Go to={`approvals/${approval.id}`}>
            <Text>{approval.summary}</Text>
          </Go>
          <br />
          <Text>{detail ?? ""}</Text>
        </p>
      ))}
    </Notice>
  );
}

interface PanelProps {
  approvals: Approval[];
  choice: Choice;
  change(choice: Choice): void;
}

/** Decides the ticked requests. Not a `<form>`, so that Enter cannot approve or reject. */
export function BatchPanel({ approvals, choice: { ids, comment, interrupted }, change }: PanelProps): ReactNode {
  const { me } = useSession();
  const [fault, setFault] = useState<"none ticked" | "no reason">();
  const box = useRef<HTMLTextAreaElement>(null);
  const attempt = useMutation({
    mutationFn: (batch: Batch) => decideAll(me, batch),
    onSuccess(decided) {
      const left = decided.filter(({ ok }) => !ok).map(({ approval }) => approval.id);
      change({ ids: left, comment: left.length > 0 ? comment : "" });
    },
    onSettled: refreshApprovals,
  });
  const signatures = approvals.filter(({ terms }) => terms.requirePasskey).length;

  function choose(decision: Batch["decision"]): void {
    const unexplained = decision === "reject" && comment.trim() === "";
    setFault(approvals.length === 0 ? "none ticked" : unexplained ? "no reason" : undefined);
    if (approvals.length === 0) attempt.reset();
    else if (unexplained) box.current?.focus();
    else attempt.mutate({ approvals, decision, comment });
  }

  const { data, error, variables, isPending, isIdle } = attempt;
  // With no answer, the decisions may have arrived all the same. Sending them twice is harmless.
  const unsure = error instanceof ApiError && error.isRetryable;
  return (
    <Card title="Decision" beside={<span className="aside">{approvals.length} selected</span>}>
      {data && <Outcomes decided={data} decision={variables.decision} />}
      {error && (
        <Notice tone="bad" title={`Your decisions ${unsure ? "may not have been" : "were not"} recorded`} announce>
          <p>
            <Text>{error.message}</Text>
          </p>
        </Notice>
      )}
      {isIdle && interrupted && (
        <Notice tone="info" title={decisionToken() ? "You have signed in" : "Your selection is kept"} announce>
          <p>The requests below still wait. Check your selection, and press the button again.</p>
        </Notice>
      )}
      {fault === "none ticked" && approvals.length === 0 && (
        <Notice tone="warning" title="Tick a request first" announce />
      )}
      {signatures > 0 && (
        <p>
          Your passkey must sign {requests(signatures)}, one after another.{" "}
          {!me.passkey && <Go to="account">Add one to your account first.</Go>}
        </p>
      )}
      {signatures > 0 && me.passkey && !passkeysWorkHere(me) && <ContinueWithPasskey />}
      <Field
        label="Comment or reason"
        hint="Needed to reject. Each selected request's requester will see it."
        error={
          fault === "no reason" ? "Say why you reject them, so that the requesters know what to change." : undefined
        }
      >
        {(control) => (
          <textarea
            {...control}
            ref={box}
            rows={3}
            maxLength={MAX_COMMENT_CHARS}
            value={comment}
            onChange={({ target }) => {
              change({ ids, comment: target.value });
              setFault(undefined);
            }}
          />
        )}
      </Field>
      <div className="choices">
        <Button kind="primary" icon="check" busy={isPending} onClick={() => choose("approve")}>
          Approve {approvals.length}
        </Button>
        <Button kind="danger" icon="cross" busy={isPending} onClick={() => choose("reject")}>
          Reject {approvals.length}
        </Button>
      </div>
      <p className="aside">
        Each decision goes on record under your name, with its own request's digest, and cannot be taken back. One fresh
        sign-in serves for ten minutes.
      </p>
    </Card>
  );
}
