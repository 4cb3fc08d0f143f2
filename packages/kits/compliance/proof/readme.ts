import { recordName } from "#api";
import { oneLine } from "#core";
import type { Receipt } from "#ledger";
import type { DecisionRecord } from "./receipt.ts";

export function readme(receipt: Receipt, decisions: DecisionRecord[], origin: string): string {
  const approvers = decisions.map(
    ({ facts }) => `  ${oneLine(`${facts.name} <${facts.email}>`)}, ${new Date(facts.decidedAt).toISOString()}`,
  );
  const cited = `
  citations.json   The quotations. Verifying checks that each is present, not that it supports its claim.
  texts/           The text that the server read from each cited original.`;
  return `${recordName(receipt.kind)} ${receipt.period}, revision ${receipt.revision}: ${oneLine(receipt.organisation)}

Filed ${receipt.filedAt} as ${receipt.filing}, and approved by:
${approvers.join("\n")}

Believe none of this until the bundle is verified. That needs no server:

  countersign verify THIS_BUNDLE --jwks countersign-receipt-keys.json

Get the keys yourself, from a server that you know to be the organisation's, and not from whoever gave you the bundle.
This one published them at ${origin}/.well-known/countersign-receipt-keys.json

  pack.md          The pack: the bytes that were approved and filed.
  pack.pdf         The same, laid out for reading.
  documents/       The original of each document version in the pack.${receipt.citations ? cited : ""}
  request.json     What the reviewers were asked to approve.
  definition.json  The command that the request would run.
  decisions/       Who decided, when, what it meant, and how they signed in.
  receipt.jws      Signed at the filing. It ties all of the above together.
  ledger.jsonl     The organisation's hash-chained ledger, an entry a line.
  checkpoint.jws   The signed head of that ledger.
  manifest.jws     The signed size and SHA-256 of every other file.

Countersign's docs/proof.md describes each format, and how to verify it with other tools.
`;
}
