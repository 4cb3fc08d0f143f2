import type * as approvals from "#api";
import type { CheckSettings, Effect, Notice } from "#api";
import type { Role } from "#core";
import type { RegisteredClient } from "#identity";
import type * as kits from "#kits";

/** A server's value as JSON carries it. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type Approval = Wire<approvals.ApprovalView>;
export type ApprovalSummary = Approval["earlierAttempts"][number];
export type ApprovalState = Approval["state"];
export type Decision = Approval["decisions"][number];

export interface Me {
  id: string;
  name: string;
  email: string;
  roles: Role[];
  passkey: { enrolledAt: string } | null;
  passkeyOrigin: string;
  tenant: { id: string; slug: string; name: string; mcp: string; dualControl: boolean };
}

export interface Member extends Pick<Me, "id" | "name" | "email" | "roles"> {
  kind: "person" | "service";
  hasPasskey: boolean;
}

export interface Group {
  name: string;
  members: string[];
}

export type Rule = approvals.Rule;

export interface RuleState {
  name: string;
  title: string;
  rule: Rule;
  lackPasskey: string[];
  problem: string | null;
}

export interface Version {
  mediaType: string;
  version: number;
  sha256: string;
  filename: string | null;
  size: number;
  empty: boolean;
  notices: Notice[];
  asOf: string;
  uploadedAt: string;
}

export interface PackDocument {
  slug: string;
  title: string;
  reviewDays: number;
  checks?: CheckSettings | undefined;
}

export interface ListedDocument extends PackDocument {
  reviewDue: string | null;
  current: Version | null;
}

export type Filing = Wire<Omit<kits.Filing, "filedBy" | "ledgerSeq">> & { receipt?: string | null };

export type Client = Wire<Omit<RegisteredClient, "memberId" | "sealedSecret">>;

export interface Finding {
  code: string;
  severity: string;
  message: string;
}

export interface Draft {
  id: string;
  period: string;
  amends: string | null;
  createdAt: string;
  content: string;
  findings: Finding[];
  sources: { slug: string; version: number }[];
}

export interface Credential {
  type: "header" | "basic" | "client_credentials" | "oauth";
  [part: string]: unknown;
}

export interface Provider {
  name: string;
  kind: "mcp" | "openapi";
  url: string;
  specUrl: string | null;
  namespace: string;
  /** These three go by the upstream's keys. */
  effects: Record<string, Effect>;
  names: Record<string, string>;
  pinned: string[];
  credential: Credential | null;
  policy: { rules: Record<string, unknown>[] };
  failedWhen: string | null;
  stateless: boolean;
  commandCount: number;
  health: { ok: boolean; problem: string | null; checkedAt: string } | null;
  changeDigest: string | null;
  skipped: { key: string; reason: string }[];
  redirectUri: string;
}

export interface ProviderCommand {
  name: string;
  key: string;
  title: string;
  effect: Effect;
  defaultEffect: Effect;
  suggestedEffect: Effect;
  pinned: boolean;
  heldBack: boolean;
}

export interface Connection {
  provider: string;
  connected: boolean;
}

/** One member's choice, with the digest that was on their screen. */
export interface DecisionIntent {
  memberId: string;
  approvalId: string;
  digest: string;
  decision: Decision["decision"];
  comment: string;
  withPasskey: boolean;
}
