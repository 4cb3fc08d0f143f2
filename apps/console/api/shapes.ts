import type * as approvals from "#approvals";
import type { Role } from "#core";

/** A server's value as JSON carries it. */
type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type Approval = Wire<approvals.ApprovalView>;
export type ApprovalSummary = Approval["earlierAttempts"][number];
export type ApprovalState = Approval["state"];
export type Decision = Approval["decisions"][number];

export interface Me {
  id: string;
  name: string;
  email: string;
  roles: Role[];
  tenant: { id: string; slug: string; name: string; mcp: string };
}

export interface Finding {
  code: string;
  severity: string;
  message: string;
}

export interface Draft {
  id: string;
  content: string;
  findings: Finding[];
}

/** One member's choice, with the digest that was on their screen. */
export interface DecisionIntent {
  memberId: string;
  approvalId: string;
  digest: string;
  decision: Decision["decision"];
  comment: string;
}
