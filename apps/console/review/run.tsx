import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Approval } from "../api/shapes.ts";
import { ConnectorToken } from "../connectors/token.tsx";
import { ClientCredentials } from "../settings/clients.tsx";
import { ScimCredentials } from "../settings/scim-tokens.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused, ShownOnce } from "../ui/outcome.tsx";
import { isHeldChange } from "./origin.ts";

/** The requester's button. It stays mounted after the run, because a link or a secret in the answer is stored nowhere. */
export function Run({ approval }: { approval: Approval }): ReactNode {
  const { id, state, command } = approval;
  const run = useChange(() => api.call("POST /approvals/:id/run", { params: { id } }));
  const files = command === "file_compliance_pack";
  if (typeof run.data?.url === "string") {
    return (
      <ShownOnce title="The link" secret={run.data.url}>
        Send it to the person it is for, and nobody else.
      </ShownOnce>
    );
  }
  if (run.data && command === "create_scim_token")
    return <ScimCredentials {...(run.data as Output<"POST /scim-tokens">)} />;
  if (run.data && command === "create_connector")
    return <ConnectorToken {...(run.data as Output<"POST /connectors">)} />;
  if (run.data && command === "register_client")
    return <ClientCredentials {...(run.data as Output<"POST /clients">)} />;
  if (run.isSuccess || (run.isError && state === "done")) {
    return (
      <Notice tone="good" title={files ? "You filed the pack" : "You ran this request"} announce>
        {run.isError && isHeldChange(approval) && (
          <p>Its answer was lost on the way. If that held a link or a secret, make a new one.</p>
        )}
      </Notice>
    );
  }
  // In any other state, the request's own outcome says what happened, and an error could only contradict it.
  if (state !== "approved") return null;
  return (
    <>
      {run.error && <Refused error={run.error} />}
      <div className="actions">
        <Button kind="primary" icon="check" busy={run.isPending} onClick={() => run.mutate()}>
          {files ? "File the pack now" : "Run it now"}
        </Button>
      </div>
    </>
  );
}
