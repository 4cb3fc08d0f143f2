import { startRegistration } from "@simplewebauthn/browser";
import type { ReactNode } from "react";
import { apiWith } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Me } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import { signIn } from "../session/oauth.ts";
import { decisionToken } from "../session/tokens.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Card } from "../ui/page.tsx";
import { Moment } from "../ui/time.tsx";
import { ContinueWithPasskey, passkeysWorkHere } from "./passkey-origin.tsx";

async function enrol({ tenant, email }: Me): Promise<void> {
  const token = decisionToken() ?? (await signIn({ tenant: tenant.slug, toDecide: true, email }));
  const optionsJSON = await apiWith(token).call("GET /me/passkey-options");
  const attestation = await startRegistration({ optionsJSON }).catch((cause) => {
    throw new Error("No passkey was made. Try again, on a device with a screen lock or with a security key.", {
      cause,
    });
  });
  await apiWith(token).call("PUT /me/passkey", { body: attestation });
}

export function Passkey(): ReactNode {
  const { me } = useSession();
  const enrolment = useChange(() => enrol(me));
  return (
    <Card
      title="Passkey"
      beside={me.passkey ? <Badge tone="good">Enrolled</Badge> : <Badge tone="neutral">None</Badge>}
    >
      {enrolment.isSuccess && <Notice tone="good" title="Your passkey is ready" announce />}
      <p>A passkey signs the very request that you approve, so an auditor can check that the approval was yours.</p>
      {enrolment.error && <Refused error={enrolment.error} />}
      {me.passkey && (
        <p>
          You added yours on <Moment at={me.passkey.enrolledAt} />.
        </p>
      )}
      {!me.passkey && !passkeysWorkHere(me) && <ContinueWithPasskey />}
      {!me.passkey && passkeysWorkHere(me) && (
        <div className="actions">
          <Button kind="primary" icon="key" busy={enrolment.isPending} onClick={() => enrolment.mutate()}>
            {decisionToken() ? "Create the passkey" : "Confirm your password to add one"}
          </Button>
        </div>
      )}
      <p className="aside">You have one passkey at most. If it is lost, ask an admin to reset your sign-in.</p>
    </Card>
  );
}
