import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Approval } from "../api/shapes.ts";
import { ClientCredentials } from "../settings/clients.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused, ShownOnce } from "../ui/outcome.tsx";

/** The requester's button. It stays mounted after the run, because a link or a secret in the answer is stored nowhere. */
export function Run({ approval: { id, state, command } }: { approval: Approval }): ReactNode {
  const run = useChange(() => api.call("POST /approvals/:id/run", { params: { id } }));
  const files = command === "file_compliance_pack";
  if (typeof run.data?.url === "string") {
    return (
      <ShownOnce title="The link" secret={run.data.url}>
        Send it to the person it is for, and nobody else.
      </ShownOnce>
    );
  }
  if (run.data && command === "register_client")
    return <ClientCredentials {...(run.data as Output<"POST /clients">)} />;
  if (run.isSuccess)
    return <Notice tone="good" title={files ? "You filed the pack" : "You ran this request"} announce />;
  return (
    <>
      {run.error && <Refused error={run.error} />}
      {state === "approved" && (
        <div className="actions">
          <Button kind="primary" icon="check" busy={run.isPending} onClick={() => run.mutate()}>
            {files ? "File the pack now" : "Run it now"}
          </Button>
        </div>
      )}
    </>
  );
}
