import { z } from "zod";
import { isEvent, type LedgerEntry, PasskeyProof } from "#api";
import { verifyDecisionPasskey } from "#approvals";
import { digestOf, sha256 } from "#core";
import { BUNDLE_PATHS, decisionPath } from "#ledger";
import type { Case, FilingRequest } from "./filing.ts";
import { Flaw, parseRecord } from "./flaws.ts";
import { passkeysAfter } from "./passkeys.ts";

const Decision = z.object({
  approvalId: z.string(),
  memberId: z.string(),
  name: z.string(),
  email: z.string(),
  decision: z.enum(["approve", "reject"]),
  meaning: z.string(),
  comment: z.string().nullable(),
  digest: z.string(),
  signIn: z.object({ methods: z.array(z.string()) }),
  passkey: PasskeyProof.nullish(),
  decidedAt: z.int().min(0).max(8.64e15),
});
export type Decision = z.infer<typeof Decision>;

const Opening = z.object({ digest: z.string(), rule: z.looseObject({}), eligible: z.array(z.string()) });

/** Checks the request's entry in the ledger, and gives the members who could approve it. */
function checkOpening({ receipt, flaws }: Case, request: FilingRequest, entries: LedgerEntry[]): string[] {
  const entry = entries.find((candidate) => isEvent(candidate, "approval.opened"));
  const opening = Opening.safeParse(entry?.data).data;
  if (!entry || opening?.digest !== receipt.request.digest || entry.actor.member !== request.requester) {
    throw new Flaw(BUNDLE_PATHS.ledger, "It does not record the opening of the request.");
  }
  const path = BUNDLE_PATHS.receipt;
  flaws.unless(
    digestOf(opening.rule) === digestOf(receipt.rule),
    path,
    "Its rule is not the one that the request opened under.",
  );
  const waited = Date.parse(receipt.filedAt) - Date.parse(entry.at);
  flaws.unless(waited < receipt.rule.expiresInSeconds * 1000, path, "The request had expired when the pack was filed.");
  return opening.eligible;
}

async function checkPasskey(
  { receipt, flaws }: Case,
  path: string,
  decision: Decision,
  earlier: LedgerEntry[],
): Promise<void> {
  const { passkey, memberId } = decision;
  if (!passkey)
    return flaws.unless(!receipt.rule.requirePasskey, path, "The rule requires a passkey, and it has none.");
  const signed = await verifyDecisionPasskey(passkey, {
    approvalId: receipt.request.id,
    digest: receipt.request.digest,
    decision: decision.decision,
  });
  flaws.unless(signed, path, "Its passkey assertion is not a signature of this decision on this request.");
  const enrolled = passkeysAfter(earlier, memberId).get(passkey.credentialId) === sha256(passkey.publicKey);
  flaws.unless(enrolled, path, "The ledger does not show its passkey as enrolled for this person at the time.");
}

/** Checks each decision against the receipt and the ledger, and all of them against the rule. */
export async function checkDecisions(
  matter: Case,
  request: FilingRequest,
  entries: LedgerEntry[],
): Promise<Decision[]> {
  const { bundle, receipt, flaws } = matter;
  const eligible = await flaws.from(async () => checkOpening(matter, request, entries));
  const decided = entries.filter((entry) => isEvent(entry, "approval.decided"));
  const decisions: Decision[] = [];
  for (const [index, { member, seq, record }] of receipt.decisions.entries()) {
    const path = decisionPath(index);
    await flaws.from(async () => {
      const { value: decision, digest } = parseRecord(path, "a decision", Decision, await bundle.text(path));
      const { memberId } = decision;
      const entry = decided.find((candidate) => candidate.seq === seq && seq < receipt.entry.seq);
      const onRequest = decision.approvalId === receipt.request.id && decision.digest === receipt.request.digest;
      flaws.unless(digest === record && memberId === member, path, "It is not the decision that the receipt names.");
      flaws.unless(
        entry?.data.record === digest && entry.actor.member === memberId,
        path,
        "The ledger has no record of it.",
      );
      flaws.unless(onRequest, path, "It decides another request.");
      flaws.unless(decision.decision === "approve", path, "It is a rejection.");
      flaws.unless(memberId !== request.requester, path, "The requester may not approve a filing.");
      flaws.unless(memberId !== request.subject.draft.author, path, "The draft's author may not approve a filing.");
      flaws.unless(
        eligible?.includes(memberId) ?? true,
        path,
        "This person could not approve when the request opened.",
      );
      await checkPasskey(
        matter,
        path,
        decision,
        entries.filter((earlier) => earlier.seq < seq),
      );
      decisions.push(decision);
    });
  }
  for (const { seq } of decided) {
    const named = receipt.decisions.some((decision) => decision.seq === seq);
    flaws.unless(named, BUNDLE_PATHS.receipt, `It leaves out the decision in ledger entry ${seq}.`);
  }
  const people = new Set(receipt.decisions.map(({ member }) => member)).size;
  const { quorum } = receipt.rule;
  flaws.unless(people >= quorum, BUNDLE_PATHS.receipt, `The rule needs ${quorum} approver(s), and it names ${people}.`);
  return decisions;
}
