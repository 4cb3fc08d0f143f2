import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Approval } from "../api/shapes.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";

/** The requester's button. Once the request is withdrawn, an error is only that of a lost answer, and is not shown. */
export function Withdraw({ approval: { id, state } }: { approval: Approval }): ReactNode {
  const withdraw = useChange(() => api.call("POST /approvals/:id/withdrawal", { params: { id } }));
  if (state === "withdrawn")
    return !withdraw.isIdle && <Notice tone="good" title="You withdrew this request" announce />;
  return (
    <>
      {withdraw.error && <Refused error={withdraw.error} />}
      {(state === "pending" || state === "approved") && (
        <Button busy={withdraw.isPending} onClick={() => withdraw.mutate()}>
          Withdraw my request
        </Button>
      )}
    </>
  );
}
