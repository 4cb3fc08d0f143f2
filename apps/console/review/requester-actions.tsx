import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import type { Approval } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { refreshApprovals } from "./load.ts";

export function RequesterActions({ approval: { id, state, request, definition } }: { approval: Approval }): ReactNode {
  const { me } = useSession();
  const navigate = useNavigate();
  const action = useMutation({
    mutationFn: (route: "withdrawal" | "resubmission") => api.call(`POST /approvals/:id/${route}`, { params: { id } }),
    async onSuccess(answer) {
      if (answer.id === id) return;
      await navigate({ to: "/t/$tenant/approvals/$id", params: { tenant: me.tenant.slug, id: answer.id } });
    },
    onSettled: refreshApprovals,
  });
  return (
    <>
      {action.error && <Refused error={action.error} />}
      {action.isSuccess && state === "withdrawn" && <Notice tone="good" title="You withdrew this request" announce />}
      {(state === "pending" || state === "approved") && (
        <Button busy={action.isPending} onClick={() => action.mutate("withdrawal")}>
          Withdraw my request
        </Button>
      )}
      {state === "rejected" && (
        <>
          <Button busy={action.isPending} onClick={() => action.mutate("resubmission")}>
            Ask again
          </Button>
          <p className="aside">This opens a new request with nothing changed. Reviewers will see this attempt too.</p>
        </>
      )}
      {state === "done" && "provider" in definition && !request.motion && (
        <>
          <Button busy={action.isPending} onClick={() => action.mutate("resubmission")}>
            Ask to run it again
          </Button>
          <p className="aside">
            This opens a new request for the same call. Reviewers will see that it has already run.
          </p>
        </>
      )}
    </>
  );
}
