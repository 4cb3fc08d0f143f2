import type { ReactNode } from "react";
import { ApiError, isRefusal } from "../api/error.ts";
import { Copyable } from "./copyable.tsx";
import { Go } from "./go.tsx";
import { Notice } from "./notice.tsx";
import { Text } from "./text.tsx";

const UNKNOWN = ["not_known", "outcome_unknown"];

/** Why a change was not made. Under dual control, that may be because it now waits for a reviewer. */
export function Refused({ error }: { error: Error }): ReactNode {
  const approvalId = error instanceof ApiError ? error.approvalId : undefined;
  const request = approvalId && <Go to={`approvals/${approvalId}`}>Open the request</Go>;
  if (isRefusal(error, "approval_required")) {
    return (
      <Notice tone="info" title="This needs a second person's approval" announce>
        <p>Nothing has changed yet. Once a reviewer approves, you run it from the request's page. {request}</p>
      </Notice>
    );
  }
  const provider = error instanceof ApiError && error.details.connectUrl?.split("/").at(-1);
  const isUnknown = error instanceof ApiError && (error.status === 500 || UNKNOWN.includes(error.code));
  return (
    <Notice
      tone={isUnknown ? "warning" : "bad"}
      title={isUnknown ? "It is not known whether that worked" : "That did not work"}
      announce
    >
      <p>
        <Text>{error.message}</Text> {request}
        {provider && <Go to={`connections/${provider}`}>Connect your account</Go>}
      </p>
    </Notice>
  );
}

export function ShownOnce({
  title,
  secret,
  children,
}: {
  title: string;
  secret: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Notice tone="good" title={title} announce>
      <p>{children} Copy it now: it is shown only once.</p>
      <Copyable name={title}>{secret}</Copyable>
    </Notice>
  );
}
