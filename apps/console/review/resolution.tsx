import { type ReactNode, useState } from "react";
import { MAX_COMMENT_CHARS } from "#core";
import { ContinueWithPasskey, passkeysWorkHere } from "../account/passkey-origin.tsx";
import { apiWith } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Approval } from "../api/shapes.ts";
import { useDraft } from "../saving/drafts.ts";
import { useSession } from "../session/member.ts";
import { signIn } from "../session/oauth.ts";
import { decisionToken } from "../session/tokens.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Check, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Person } from "../ui/person.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import type { Review } from "./load.ts";
import { signDecision } from "./passkey.ts";

const SUBMIT = "Record the outcome";

const OUTCOMES = {
  done: { label: "It took effect", hint: "It is recorded as done." },
  failed: { label: "It did not take effect", hint: "The same call can then be asked for again." },
};

function ResolutionForm({ approval: { id, digest, resolving } }: { approval: Approval }): ReactNode {
  const { me } = useSession();
  const signs = resolving?.requirePasskey;
  const [isBackFromSignIn] = useState(useDraft(SUBMIT).isUnsaved && decisionToken() !== undefined);
  const resolve = useChange(async (form: FormData) => {
    const finding = { outcome: textIn(form, "outcome") as keyof typeof OUTCOMES, comment: textIn(form, "comment") };
    const token = decisionToken();
    if (token) {
      const passkey = signs
        ? await signDecision(token, { approvalId: id, digest, decision: finding.outcome })
        : undefined;
      return apiWith(token).call("POST /approvals/:id/resolution", { params: { id }, body: { ...finding, passkey } });
    }
    return signIn({ tenant: me.tenant.slug, toDecide: true, email: me.email });
  });
  if (signs && !me.passkey) {
    return (
      <Notice tone="warning" title="Resolving needs a passkey">
        <p>
          <Go to="account">Add one to your account</Go>, then come back.
        </p>
      </Notice>
    );
  }
  if (signs && !passkeysWorkHere(me)) return <ContinueWithPasskey />;
  return (
    <Form change={resolve} submit={SUBMIT}>
      {isBackFromSignIn && resolve.isIdle && (
        <Notice tone="info" title="One more step" announce>
          <p>Nothing is recorded yet. Press “{SUBMIT}” again.</p>
        </Notice>
      )}
      <fieldset>
        <legend>Look in the service itself. What happened?</legend>
        {Object.entries(OUTCOMES).map(([outcome, words]) => (
          <Check key={outcome} {...words} type="radio" name="outcome" value={outcome} required />
        ))}
      </fieldset>
      <Lines
        label="How you found out"
        hint={`It goes on record under your name, and needs a fresh sign-in${signs ? " and your passkey" : ""}.`}
        name="comment"
        required
        maxLength={MAX_COMMENT_CHARS}
      />
    </Form>
  );
}

function FindingEntry({ name, email, outcome, comment, at }: Approval["findings"][number]): ReactNode {
  return (
    <li>
      <Badge tone={outcome === "done" ? "good" : "bad"}>{OUTCOMES[outcome].label}</Badge>
      <p className="aside">
        Recorded by <Person name={name} email={email} inline />
        <br />
        <Moment at={at} />
      </p>
      <p className="comment">
        <Text>{comment}</Text>
      </p>
    </li>
  );
}

/** Reviewers' findings on a call whose outcome was lost, and the form for adding one. */
export function Resolution({ review: { approval, mismatches } }: { review: Review }): ReactNode {
  const { findings, resolving } = approval;
  if (!resolving && findings.length === 0) return null;
  return (
    <Card title="Outcome">
      {findings.length > 0 && (
        <ul className="decisions">
          {findings.map((finding) => (
            <FindingEntry key={finding.memberId} {...finding} />
          ))}
        </ul>
      )}
      {resolving && resolving.quorum > 1 && (
        <p className="aside">{resolving.quorum} reviewers must find the same. Each one's latest finding counts.</p>
      )}
      {resolving?.ineligible && (
        <p className="aside">
          <Text>{resolving.ineligible}</Text>
        </p>
      )}
      {resolving && !resolving.ineligible && mismatches.length === 0 && <ResolutionForm approval={approval} />}
    </Card>
  );
}
