import { z } from "zod";
import { isEvent, type LedgerEntry, PasskeyProof } from "#api";
import { digestOf } from "#core";
import { BUNDLE_PATHS, decisionPath } from "#proof";
import { type Case, requestUri } from "./case.ts";
import { Flaw, parseRecord } from "./flaws.ts";
import { checkPasskey } from "./passkeys.ts";

export const Milliseconds = z.int().min(0).max(8.64e15);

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
  decidedAt: Milliseconds,
});
export type Decision = z.infer<typeof Decision>;

const Opening = z.object({
  digest: z.string(),
  rule: z.looseObject({}),
  eligible: z.array(z.string()).optional(),
  eligibleSha256: z.string().optional(),
});

export const NOT_ELIGIBLE = "This person could not approve when the request opened.";

/** The entries that are about the request itself. */
export const entriesOfRequest = ({ receipt }: Case, entries: LedgerEntry[]): LedgerEntry[] =>
  entries.filter(({ subject }) => subject === requestUri(receipt));

/** Checks the entry that opened the request. Gives its data, and the deadline that its rule set. */
export function checkOpening(
  matter: Case,
  requester: string,
  entries: LedgerEntry[],
): z.infer<typeof Opening> & { expiresAt: number } {
  const { receipt, flaws, ledgerPath } = matter;
  const entry = entriesOfRequest(matter, entries).find((candidate) => isEvent(candidate, "approval.opened"));
  const opening = Opening.safeParse(entry?.data).data;
  if (!entry || opening?.digest !== receipt.request.digest || entry.actor.member !== requester) {
    throw new Flaw(ledgerPath, "It does not record the opening of the request.");
  }
  const sameRule = digestOf(opening.rule) === digestOf(receipt.rule);
  flaws.unless(sameRule, BUNDLE_PATHS.receipt, "Its rule is not the one that the request opened under.");
  return { ...opening, expiresAt: Date.parse(entry.at) + receipt.rule.expiresInSeconds * 1000 };
}

export function checkQuorum({ receipt, flaws }: Case): void {
  const people = new Set(receipt.decisions.map(({ member }) => member)).size;
  const { quorum } = receipt.rule;
  flaws.unless(people >= quorum, BUNDLE_PATHS.receipt, `The rule needs ${quorum} approver(s), and it names ${people}.`);
}

/** Checks each decision against the receipt and the ledger. `objections` says why a member may not approve. */
export async function checkDecisions(
  matter: Case,
  entries: LedgerEntry[],
  objections: (memberId: string) => (string | false)[],
): Promise<Decision[]> {
  const { bundle, receipt, flaws } = matter;
  const decided = entriesOfRequest(matter, entries).filter((entry) => isEvent(entry, "approval.decided"));
  const decisions: Decision[] = [];
  for (const [index, { member, seq, record }] of receipt.decisions.entries()) {
    const path = decisionPath(index);
    await flaws.from(async () => {
      const { value: decision, digest } = parseRecord(path, "a decision", Decision, await bundle.text(path));
      const { memberId } = decision;
      const entry = decided.find((candidate) => candidate.seq === seq && seq < receipt.entry.seq);
      const isRecorded = entry?.data.record === digest && entry.actor.member === memberId;
      const onRequest = decision.approvalId === receipt.request.id && decision.digest === receipt.request.digest;
      flaws.unless(digest === record && memberId === member, path, "It is not the decision that the receipt names.");
      flaws.unless(isRecorded, path, "The ledger has no record of it.");
      flaws.unless(onRequest, path, "It decides another request.");
      flaws.unless(decision.decision === "approve" && entry?.data.decision !== "reject", path, "It is a rejection.");
      const isFirst = !decisions.some((earlier) => earlier.memberId === memberId);
      flaws.unless(isFirst, path, "This person's decision is listed twice.");
      for (const objection of objections(memberId)) if (objection) flaws.add(path, objection);
      await checkPasskey(matter, entries, { path, seq }, decision, decision.decision);
      decisions.push(decision);
    });
  }
  for (const { seq } of decided) {
    const named = receipt.decisions.some((decision) => decision.seq === seq);
    flaws.unless(named, BUNDLE_PATHS.receipt, `It leaves out the decision in ledger entry ${seq}.`);
  }
  return decisions;
}
