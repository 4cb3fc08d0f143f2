import { z } from "zod";
import {
  DEFAULT_APPROVAL_SECONDS,
  isPattern,
  label,
  MAX_APPROVAL_SECONDS,
  MAX_QUORUM,
  MAX_RULE_NAMES,
  ROLES,
} from "#core";
import { memberIds } from "./groups.ts";
import { HELD_BACK, Named, operations, page, Switch, searchWords } from "./operation.ts";

const set = (item: z.ZodType<string>): z.ZodType<string[]> =>
  z
    .array(item)
    .max(MAX_RULE_NAMES)
    .overwrite((items) => [...new Set(items)].sort())
    .default([]);

/** Who must approve a command, and how. */
export const Rule = z.strictObject({
  approvers: z
    .strictObject({ people: set(z.uuid()), groups: set(label) })
    .default({ people: [], groups: [] })
    .describe("Reviewers, by member id or group. With neither, every reviewer."),
  quorum: z.int().min(1).max(MAX_QUORUM).default(1),
  expiresInSeconds: z.int().min(60).max(MAX_APPROVAL_SECONDS).default(DEFAULT_APPROVAL_SECONDS),
  requesterMayApprove: z
    .boolean()
    .default(false)
    .describe("Never for a filing, nor for a change that dual control holds back."),
  // It has no default, so that a rule without it is byte for byte what 0.1.0 stored, signed and verifies.
  selfConfirm: z
    .boolean()
    .optional()
    .describe(
      "Requesters may confirm their own call without the reviewer role, as one of its approvals. Off if absent. " +
        "Never for a filing, a change that dual control holds back, or a service account.",
    ),
  requirePasskey: z.boolean().default(false),
  runOnApproval: z.boolean().default(false),
});
export type Rule = z.infer<typeof Rule>;

/** The rules under which `selfConfirm` has no effect. */
export const NEVER_SELF_CONFIRMED: readonly string[] = ["file_compliance_pack", "enable_motion", "dual_control"];

const PROVIDER_RULE = "provider:";

/** The name under which a provider's default rule is stored. */
export const providerRuleName = (provider: string): string => PROVIDER_RULE + provider;

export const providerOfRule = (name: string): string | undefined =>
  name.startsWith(PROVIDER_RULE) ? name.slice(PROVIDER_RULE.length) : undefined;

/** Whether a rule's name stands for several commands. */
export const isSharedRule = (name: string): boolean => isPattern(name) || name.startsWith(PROVIDER_RULE);

export const RuleState = z.object({
  name: z.string().describe("A command, a pattern such as files_*, provider:NAME for its default, or dual_control."),
  title: z.string(),
  from: z.string().nullable().describe("The name of the stored rule that applies. null for Countersign's default."),
  rule: Rule,
  approvers: z.array(z.string()).describe("The members who could approve today."),
  lackPasskey: z.array(z.string()).describe("Those of them who have yet to enrol the passkey that the rule asks for."),
  problem: z.string().nullable().describe("Why nobody could satisfy the rule today."),
});
export type RuleState = z.infer<typeof RuleState>;

const ByName = z.object({ name: label });

export const IntendedChange = z.strictObject({
  member: z
    .strictObject({ id: z.uuid(), roles: z.array(z.enum(ROLES)).max(ROLES.length) })
    .optional()
    .describe("A member's new roles. None stands for their removal."),
  group: z.strictObject({ name: label, members: memberIds }).optional(),
});
export type IntendedChange = z.infer<typeof IntendedChange>;

export const RULE_OPERATIONS = operations({
  "GET /rules": {
    summary:
      "List the approval rules: Countersign's own, each that was set, and a page of the providers' commands that match",
    query: z.object({ q: searchWords.default("") }),
    output: page(RuleState),
    needs: "audit",
  },
  "POST /rules/check": {
    summary: "Say whether a change would leave a rule with too few approvers or, with none, whether one has too few",
    body: IntendedChange,
    output: z.object({ warning: z.string().nullable() }),
    needs: "audit",
  },
  "GET /rules/:name": { summary: "Read a rule", params: ByName, output: Rule, needs: "audit" },
  "PUT /rules/:name": {
    summary: "Replace a rule",
    params: ByName,
    body: Rule,
    bodyField: "rule",
    output: Named,
    command: "set_approval_rule",
    refusals: HELD_BACK,
  },
  "DELETE /rules/:name": {
    summary: "Remove a rule, so that its commands fall back on a pattern or a default",
    params: ByName,
    output: null,
    command: "remove_approval_rule",
    refusals: HELD_BACK,
  },
  "GET /dual-control": { summary: "Whether dual control is on", output: Switch },
  "PUT /dual-control": {
    summary: "Turn dual control on or off",
    body: Switch,
    output: Switch,
    command: "set_dual_control",
    refusals: HELD_BACK,
  },
});
