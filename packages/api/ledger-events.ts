import type { Role } from "#core";
import type { ApprovalState } from "./approvals.ts";
import type { LedgerEntry } from "./ledger.ts";
import type { Rule } from "./rules.ts";
import type { SettingInSnakeCase, SettingName, SettingValue } from "./settings.ts";

type None = Record<string, never>;
/** The digest of the immutable row that the entry vouches for. `appendRecord` adds it. */
type Recorded = { record: string };
type CallOutcome = "done" | "failed";
type LateAnswer = { result: string; outcome: CallOutcome; resolvedAs: ApprovalState };
/** The digests of the accepted and the offered definitions, of the policy and of the other settings. */
type ProviderDigests = { accepted: string; offered: string | null; policy: string; settings: string };

type SettingEvents = { [N in SettingName as `${SettingInSnakeCase<N>}.changed`]: SettingValue<N> };

/**
 * The `data` of each type of ledger entry: ids and digests, never content or secrets. Stored entries cannot change, so
 * never rename a type or a field, and make a new field optional.
 */
export interface EventData extends SettingEvents {
  "approval.answered_late": LateAnswer;
  "approval.approved": { digest: string };
  "approval.corrected": LateAnswer;
  "approval.decided": Recorded & { decision: "approve" | "reject"; digest: string };
  "approval.dismissed": None;
  "approval.done": { digest: string } | { result: string };
  "approval.expired": None;
  "approval.failed": { result?: string };
  "approval.not_sent": None;
  "approval.opened": { command: string; digest: string; rule: Rule } & (
    | { eligible: string[] }
    | { eligibleSha256: string }
  );
  "approval.outcome_reported": Recorded & { outcome: CallOutcome };
  "approval.rejected": None;
  "approval.resolved": Recorded & { outcome: CallOutcome };
  "approval.running": { digest: string };
  "approval.shortened": { expiresAt: string };
  "approval.unknown": { cause?: "restore" };
  "approval.void": None;
  "approval.withdrawn": None;
  "channel.added": { kind: string; team?: string; showSummary?: true };
  "channel.scoped": { team: string | null; showSummary: boolean };
  "channel.renamed": None;
  "channel.removed": None;
  "client.deleted": None;
  "client.registered": { kind: string; trusted: boolean; setUp?: true };
  "command.sent": { definition: string; input: string };
  "connector.created": { id: string };
  "connector.revoked": { id: string };
  "document.dated": Recorded & { version: number; kind: "review" | "correction"; asOf: string; replaces: string };
  "document.read_again": Recorded & {
    version: number;
    reading: number;
    reader: number;
    textSha256: string;
    changed: boolean;
  };
  "document.uploaded": Recorded & { version: number; sha256: string };
  "draft.assembled": Recorded & { period: string; digest: string };
  "dual_control.approver_added": { member: string; madeReviewer: boolean; namedInRule: boolean };
  "dual_control.disabled": None;
  "dual_control.enabled": None;
  "filing.filed": Recorded & { period: string; revision: number; digest: string; approval: string };
  "grant.created": { resource: string };
  "grant.revoked": None;
  "group.changed": { members: string[]; source?: string; follows?: string };
  "group.deleted": None;
  "group.renamed": { from: string };
  "group.synced": { added: string[]; removed: string[] };
  "identity_provider.activated": None;
  "identity_provider.deactivated": None;
  "identity_provider.passwords_set": { enabled: boolean };
  "identity_provider.saved": { settings: string };
  "identity_provider.tested": { passed: boolean };
  "invitation.created": { roles: Role[] };
  "invitation.withdrawn": None;
  "issue.closed": None;
  "issue.opened": { digest: string };
  "kit.disabled": None;
  "kit.enabled": None;
  "library.changed": None;
  "library.removed": None;
  "mapping.changed": { digest: string };
  "mapping.removed": None;
  "member.access_ended": { reason: string };
  "member.identity_linked": { issuer: string };
  "member.joined": { roles: Role[] } & (
    | { invitation: string }
    | { provider: string }
    | { provisioned: "scim" }
    | { kind: "service" }
  );
  "member.password_set": { startedBy: string | null };
  "member.readmitted": None;
  "member.removed": None;
  "member.reset_mailed": None;
  "member.roles_changed": { from: Role[]; to: Role[] };
  "member.sign_in_reset": None;
  "model.changed": { digest: string };
  "model.removed": None;
  "motion.committed": Recorded & { version: number; digest: string };
  "motion.disabled": None;
  "motion.enabled": { version: number; digest: string };
  "motion.notified": { step: string; members: string[]; channels: string[] };
  "motion.paused": None;
  "motion.run_ended": { state: string };
  "motion.run_retried": None;
  "motion.run_started": { version: number; cause: string };
  "motion.stalled": None;
  "note.deleted": { version: number };
  "note.saved": { version: number; digest: string; everyone: boolean; readers: string[] };
  "passkey.enrolled": { credentialId: string; publicKeySha256: string; signedWith?: string };
  "passkey.removed": { credentialId: string; signedWith?: string };
  "provider.added": ProviderDigests;
  "provider.change_accepted": ProviderDigests;
  "provider.change_held": ProviderDigests;
  "provider.change_undone": ProviderDigests;
  "provider.changed": ProviderDigests;
  "provider.connected": None;
  "provider.disconnected": None;
  "provider.policy_changed": ProviderDigests;
  "provider.removed": None;
  "rule.changed": { rule: Rule | null };
  "summary_template.changed": { template: string };
  "summary_template.deleted": None;
  "siem.changed": { digest: string };
  "siem.removed": { unsentCalls: number };
  "scim_group.deleted": None;
  "scim_group.saved": { digest: string };
  "scim_token.created": None;
  "scim_token.revoked": None;
  "scim_user.deleted": None;
  "scim_user.saved": { member: string | null; active: boolean; digest: string };
  "tool_set.changed": { commands: string[]; groups: string[] };
  "tool_set.deleted": None;
  "structure.changed": Recorded;
  "tenant.created": { slug: string };
  "tenant.exported": None;
  "tenant.limited": { limits: Record<string, number> };
  "tenant.restored": None;
  "tenant.resumed": None;
  "tenant.suspended": None;
  "workflow.changed": { digest: string };
  "workflow.removed": None;
}

export type LedgerEventType = keyof EventData;
export type SettingEventType = keyof SettingEvents;

/** The types whose `data` has this shape. */
type TypesWith<Data> = { [T in LedgerEventType]: EventData[T] extends Data ? T : never }[LedgerEventType];
export type RecordEventType = TypesWith<Recorded>;
export type ProviderEventType = TypesWith<ProviderDigests>;

/** `data` may be left out where it needs no field. */
export type WithData<Data> = None extends Data ? { data?: Data } : { data: Data };

/** What happened: a type, with that type's data. */
export type LedgerEvent<T extends LedgerEventType = LedgerEventType> = {
  [K in T]: { type: K } & WithData<EventData[K]>;
}[T];

export type EntryOf<T extends LedgerEventType> = { [K in T]: LedgerEntry & { type: K; data: EventData[K] } }[T];

/**
 * Narrows an entry by its type, and does not check its data. A `LedgerEntry` itself may be of any type, because another
 * version may have written it.
 */
export function isEvent<T extends LedgerEventType>(entry: LedgerEntry, ...types: T[]): entry is EntryOf<T> {
  return (types as string[]).includes(entry.type);
}
