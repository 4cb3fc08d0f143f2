import { recordName } from "#api";
import type { DecisionRecord } from "#approvals";
import { oneLine } from "#core";
import { howToVerify, ledgerLegend, type ProofKind, type Receipt } from "#ledger";

export function readme(
  receipt: Receipt,
  decisions: DecisionRecord[],
  origin: string,
  proof: ProofKind,
  isStamped: boolean,
): string {
  const approvers = decisions.map(
    ({ facts }) => `  ${oneLine(`${facts.name} <${facts.email}>`)}, ${new Date(facts.decidedAt).toISOString()}`,
  );
  const cited = `
  citations.json   The quotations. Verifying checks that each is present, not that it supports its claim.
  texts/           The text that the server read from each cited original.`;
  return `${recordName(receipt.kind)} ${receipt.period}, revision ${receipt.revision}: ${oneLine(receipt.organisation)}

Filed ${receipt.filedAt} as ${receipt.filing}, and approved by:
${approvers.join("\n")}

${howToVerify(origin)}

  pack.md          The pack: the bytes that were approved and filed.
  pack.pdf         The same, laid out for reading.
  documents/       The original of each document version in the pack.${receipt.citations ? cited : ""}
  request.json     What the reviewers were asked to approve.
  definition.json  The command that the request would run.
  decisions/       Who decided, when, what it meant, and how they signed in.
  receipt.jws      Signed at the filing. It ties all of the above together.
${ledgerLegend(proof, isStamped)}
`;
}
