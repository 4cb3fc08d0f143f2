import { useMutation } from "@tanstack/react-query";
import { useParams, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { ConnectionBadge, Connections } from "../account/connections.tsx";
import { api } from "../api/client.ts";
import { useAll, useChange } from "../api/queries.ts";
import type { Connection } from "../api/shapes.ts";
import { leaveFor } from "../session/leave.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Back } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

export function ConnectionsPage(): ReactNode {
  return (
    <Page title="Connections" before={<Back to="account">Account</Back>}>
      <Connections />
    </Page>
  );
}

async function finish(provider: string, answer: URLSearchParams): Promise<void> {
  // Anyone can craft a link to this page, so the error text in its query is never shown.
  if (answer.has("error")) throw new Error("The service did not grant access. Nothing was changed.");
  const { code = "", state = "", iss } = Object.fromEntries(answer);
  await api.call("PUT /connections/:provider", { params: { provider }, body: { code, state, iss } });
}

async function start(provider: string): Promise<never> {
  const { url } = await api.call("POST /connections/:provider/authorization", { params: { provider } });
  if (!/^https?:\/\//.test(url)) throw new Error("The service's sign-in address is not a web address. Tell an admin.");
  return leaveFor(url, "assign");
}

/** The "connect your account" link leads here, and the service sends the browser back here. */
export function ConnectionPage(): ReactNode {
  const { provider } = useParams({ from: "/t/$tenant/connections/$provider" });
  const { history } = useRouter();
  const connections = useAll("GET /connections");
  const leaving = useMutation({ mutationFn: () => start(provider) });
  const arriving = useChange((answer: URLSearchParams) => finish(provider, answer));
  const answer = useRef<URLSearchParams | undefined>(new URLSearchParams(location.search));
  const { mutate: arrive } = arriving;
  useEffect(() => {
    const given = answer.current;
    answer.current = undefined;
    if (!given?.has("code") && !given?.has("error")) return;
    // A code is used once, and stays out of the browser's history.
    history.replace(location.pathname);
    arrive(given);
  }, [history, arrive]);
  const error = leaving.error ?? arriving.error;

  function standing(connection: Connection | undefined): ReactNode {
    if (arriving.isPending) return <Loading>Connecting your account…</Loading>;
    if (!connection) {
      return (
        <Empty icon="info" title="There is nothing to connect">
          No provider of this name that you may use takes your own account.
        </Empty>
      );
    }
    return (
      <Card title="Your account" beside={<ConnectionBadge {...connection} />}>
        {arriving.isSuccess && connection.connected && (
          <Notice tone="good" title="Your account is connected" announce>
            <p>Go back to your host or terminal, and make the call again.</p>
          </Notice>
        )}
        <p>
          Your calls to <Text>{provider}</Text> are made with your own account there. Countersign keeps the grant
          encrypted, and no host ever sees it.
        </p>
        {!connection.usable && <p>Its policy now allows you nothing, so this connection is not used.</p>}
        <div className="actions">
          {connection.usable && (
            <Button
              kind={connection.connected ? "plain" : "primary"}
              busy={leaving.isPending}
              onClick={() => leaving.mutate()}
            >
              {connection.connected ? "Connect again" : "Connect your account"}
            </Button>
          )}
          {connection.connected && (
            <Ask
              label="Disconnect"
              title={`Disconnect from ${provider}?`}
              submit="Disconnect"
              danger
              send={() => api.call("DELETE /connections/:provider", { params: { provider } })}
            >
              <p>Your calls to it are refused until you connect again.</p>
            </Ask>
          )}
        </div>
      </Card>
    );
  }

  return (
    <Page title={`Connect to ${provider}`} before={<Back to="connections">Connections</Back>}>
      {error && <Refused error={error} />}
      <Loaded query={connections} noun="the connection">
        {(all) => standing(all.find((connection) => connection.provider === provider))}
      </Loaded>
    </Page>
  );
}
