import { oneLine } from "#core";
import { howToVerify, ledgerLegend } from "#ledger";
import type { RequestReceipt } from "#proof";
import type { SignedRecord } from "../records.ts";
import type { RequestParts } from "./parts.ts";

const OUTCOMES: Record<RequestReceipt["outcome"], string> = {
  done: "It ran",
  failed: "It failed",
  unknown: "Whether it took effect is not known",
};

const person = ({ name, email }: { name: string; email: string | null }): string =>
  oneLine(email ? `${name} <${email}>` : name);

const line = ({ facts }: SignedRecord, at: number): string =>
  `  ${person(facts)}, ${new Date(at).toISOString()}${facts.passkey ? ", with a passkey" : ""}`;

export function readme({ receipt, decisions, findings }: RequestParts, origin: string, isStamped: boolean): string {
  const approvers = decisions.map((decision) => line(decision, decision.facts.decidedAt));
  const finders = findings.map((finding) => line(finding, finding.facts.at));
  const resolved = `
Its outcome was lost, and these people found that it ${findings[0]?.facts.outcome === "done" ? "took" : "did not take"} effect:
${finders.join("\n")}`;
  const findingFiles = `
  resolutions/     Who found out what became of the call, and how.`;
  return `${oneLine(receipt.title)}: ${oneLine(receipt.organisation)}

Asked for by ${person(receipt.requester)} as request ${receipt.request.id}.
${approvers.length > 0 ? `Approved by:\n${approvers.join("\n")}` : "No approval is on record."}${finders.length > 0 ? resolved : ""}
${OUTCOMES[receipt.outcome]}, as recorded at ${receipt.at}.
${receipt.result ? `The result is not in this bundle. Its digest is ${receipt.result}.` : "No result is known."}

${howToVerify(origin)}

  request.json     What the reviewers were asked to approve: the command, its whole input and what it acts on.
  definition.json  The command that the request would run.
  decisions/       Who decided, when, what it meant, and how they signed in.${finders.length > 0 ? findingFiles : ""}
  receipt.jws      Signed with the outcome. It ties all of the above together.
${ledgerLegend("inclusion", isStamped)}
`;
}
