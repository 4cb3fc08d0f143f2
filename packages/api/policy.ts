import { z } from "zod";
import { label, MAX_EXPRESSION_CHARS, MAX_POLICY_RULES, MAX_RULE_NAMES, prose } from "#core";

const expression = prose(MAX_EXPRESSION_CHARS).trim().min(1, "must not be empty");

const names = z.array(label).max(MAX_RULE_NAMES);

/** One rule. It applies where `commands` and `who` both match. Every rule that applies counts, in any order. */
export const PolicyRule = z.strictObject({
  name: label,
  commands: names
    .min(1)
    .default(["*"])
    .describe("Names, with * for any text. A resource is resource:URI, and a prompt is prompt:NAME."),
  who: expression.optional().describe("CEL over `member` and `command`. Everyone, when left out."),
  access: z.enum(["allow", "deny"]).optional().describe("Nothing is seen or run without an allow. A deny wins."),
  require: expression.optional().describe("CEL over `member`, `command` and `input` that a call must meet."),
  message: prose(500).optional().describe("What a caller who breaks `require` is told."),
  suggest: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Arguments that meet `require`, to offer that caller."),
  hideFields: names.optional().describe("Fields that can be neither asked for nor returned, at any depth."),
  onlyFields: names.min(1).optional().describe("The only fields of a record that are returned."),
  maxRows: z.int().min(1).optional().describe("The longest list that a call may send or get."),
  maxWritesPerHour: z.int().min(0).optional().describe("For each member, over all of the rule's commands."),
  approvalWhen: expression.optional().describe("CEL as for `require`. When true, the call needs an approval."),
});
export type PolicyRule = z.infer<typeof PolicyRule>;

/** Who may do what with one provider. */
export const Policy = z.strictObject({
  rules: z
    .array(PolicyRule)
    .max(MAX_POLICY_RULES)
    .refine((rules) => new Set(rules.map(({ name }) => name)).size === rules.length, "two rules have the same name"),
});
export type Policy = z.infer<typeof Policy>;
