import type { Rule } from "#api";
import { span } from "../ui/time.tsx";

/** Each term of a rule, and what it is set to. */
export function describeRule(rule: Rule, nameOf: (id: string) => string): Record<string, string> {
  const { people, groups } = rule.approvers;
  return {
    "Who may approve":
      [...people.map(nameOf), ...groups.map((name) => `the team ${name}`)].join(", ") || "Any reviewer",
    "Approvals needed": String(rule.quorum),
    "Time to decide": span(rule.expiresInSeconds * 1000),
    Passkey: rule.requirePasskey ? "Required" : "Optional",
    "It runs": rule.runOnApproval ? "As soon as it is approved" : "When the requester runs it",
    "The requester": rule.selfConfirm
      ? "May confirm their own call, with no reviewer role"
      : rule.requesterMayApprove
        ? "May approve, where the command allows it"
        : "May not approve",
  };
}
