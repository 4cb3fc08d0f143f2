import { type ReactNode, useEffect } from "react";
import type { SignInMethods, TestReport } from "#api";
import { api } from "../api/client.ts";
import { useAll, useChange, useResource } from "../api/queries.ts";
import { useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused, ShownOnce } from "../ui/outcome.tsx";
import { Person } from "../ui/person.tsx";
import { Loaded, Loading } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { IdentityProviderForm, PRESETS, testIdentityProvider } from "./identity-provider-form.tsx";
import { rolesInWords } from "./roles.tsx";

type Saved = NonNullable<SignInMethods["active"]>;

function Facts({ values }: { values: Record<string, string | undefined> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(values).map(([name, value]) => (
        <Fact key={name} name={name}>
          <Text>{value || "None"}</Text>
        </Fact>
      ))}
    </dl>
  );
}

function Report({ problem, warnings, received }: TestReport): ReactNode {
  return (
    <>
      <Notice tone={problem ? "bad" : "good"} title={problem ? "Your test failed" : "Your test passed"}>
        {problem && <Text>{problem}</Text>}
      </Notice>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning" title={warning} />
      ))}
      {received && (
        <Facts
          values={{
            "Signed in as": [received.name, received.email].filter(Boolean).join(", "),
            Subject: received.subject,
            "Groups received": received.groups.join(", "),
            "Roles they give": rolesInWords(received.roles),
          }}
        />
      )}
    </>
  );
}

function Configuration({ title, saved, children }: { title: string; saved: Saved; children: ReactNode }): ReactNode {
  const { preset, issuer, clientId } = saved.settings;
  const test = useChange(() => testIdentityProvider(saved.id));
  return (
    <Card title={title}>
      <Facts values={{ Provider: PRESETS[preset].label, Issuer: issuer, "Client ID": clientId }} />
      {saved.test && <Report {...saved.test} />}
      {test.error && <Refused error={test.error} />}
      <div className="actions">
        <Button aria-label={`Test: ${title}`} busy={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
        {children}
      </div>
    </Card>
  );
}

function Passwords({ on }: { on: boolean }): ReactNode {
  const label = on ? "Turn off" : "Turn on";
  return (
    <Card title="Passwords" beside={<Badge tone={on ? "warning" : "good"}>{on ? "On" : "Off"}</Badge>}>
      <p>While they are on, members who have not linked their account get in without the provider.</p>
      <div className="actions">
        <Ask
          label={label}
          title={`${label} passwords?`}
          submit={`${label} passwords`}
          send={() => api.call("PUT /identity-provider/passwords", { body: { enabled: !on } })}
        >
          <p>
            {on
              ? "Members who have not linked their account are signed out, and invitations and password resets stop."
              : "Admins can invite people who are not at the provider."}
          </p>
        </Ask>
      </div>
    </Card>
  );
}

function LockedOut(): ReactNode {
  const { me } = useSession();
  return (
    <Loaded query={useAll("GET /members")} noun="the members">
      {(members) => {
        const linked = members.filter(({ id, signIn }) => signIn === "identity_provider" && id !== me.id);
        if (linked.length === 0) return <p>Nobody else signs in through it.</p>;
        return (
          <>
            <p>
              These members are signed out, and locked out until you reset their sign-in under Members. A password that
              they had before does not work again.
            </p>
            <ul>
              {linked.map(({ id, name, email }) => (
                <li key={id}>
                  <Person name={name} email={email} inline />
                </li>
              ))}
            </ul>
          </>
        );
      }}
    </Loaded>
  );
}

const REMOVED: Column<SignInMethods["removed"][number]>[] = [
  { heading: "Email", cell: ({ email }) => <Text>{email}</Text> },
  {
    heading: "Change",
    cell: ({ id, email }) => (
      <Ask
        label="Readmit"
        about={email}
        title={`Readmit ${email}?`}
        submit="Readmit"
        send={() => api.call("POST /members/:id/readmit", { params: { id } })}
      >
        <p>They become a new member at their next sign-in, with the roles of their groups.</p>
      </Ask>
    ),
  },
];

export function IdentityProvider(): ReactNode {
  const state = useResource("GET /identity-provider");
  const finish = useChange((query: string) => api.call("POST /identity-provider/test-results", { body: { query } }));
  const stop = useChange(() => api.call("DELETE /identity-provider"));
  const { mutate: finishTest } = finish;
  useEffect(() => {
    // A test returns here with the identity provider's answer, which must not stay in the history.
    const query = location.search.slice(1);
    if (!new URLSearchParams(query).has("state")) return;
    history.replaceState(history.state, "", location.pathname);
    finishTest(query);
  }, [finishTest]);
  if (finish.isPending) return <Loading>Reading the provider's answer…</Loading>;
  return (
    <Loaded query={state} noun="the sign-in settings">
      {({ callbackUrl, passwords, active, candidate, removed }) => (
        <>
          {finish.error && <Refused error={finish.error} />}
          {stop.data?.url && (
            <ShownOnce title="Set your password" secret={stop.data.url}>
              You have no password yet, and this link sets one.
            </ShownOnce>
          )}
          {candidate && (
            <Configuration title="Saved, not active" saved={candidate}>
              {candidate.test && !candidate.test.problem && (
                <Ask
                  label="Activate"
                  title="Activate these settings?"
                  submit="Activate the provider"
                  send={() => api.call("PUT /identity-provider", { body: { id: candidate.id } })}
                >
                  <p>From now on you sign in with the account that you tested, and have the roles shown.</p>
                </Ask>
              )}
            </Configuration>
          )}
          {active && (
            <>
              <Configuration title="Active provider" saved={active}>
                <Ask
                  label="Stop using it"
                  title="Stop using the provider?"
                  submit="Go back to passwords"
                  danger
                  send={() => stop.mutateAsync()}
                >
                  <LockedOut />
                </Ask>
              </Configuration>
              <Passwords on={passwords} />
              {removed.length > 0 && (
                <Card title="Removed members">
                  <p>The provider cannot bring these people back.</p>
                  <Table label="Removed members" columns={REMOVED} rows={removed} keyOf={({ id }) => id} />
                </Card>
              )}
            </>
          )}
          <IdentityProviderForm isSetUp={Boolean(candidate ?? active)} callbackUrl={callbackUrl} />
        </>
      )}
    </Loaded>
  );
}
