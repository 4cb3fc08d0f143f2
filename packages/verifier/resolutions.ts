import { z } from "zod";
import { isEvent, type LedgerEntry, PasskeyProof } from "#api";
import { BUNDLE_PATHS, type RequestReceipt, resolutionPath } from "#proof";
import type { Case } from "./case.ts";
import { entriesOfRequest, Milliseconds } from "./decisions.ts";
import { parseRecord } from "./flaws.ts";
import { checkPasskey } from "./passkeys.ts";

const Resolution = z.object({
  approvalId: z.string(),
  memberId: z.string(),
  name: z.string(),
  email: z.string(),
  outcome: z.enum(["done", "failed"]),
  comment: z.string().nullable(),
  passkey: PasskeyProof.nullish(),
  at: Milliseconds,
});
export type Resolution = z.infer<typeof Resolution>;

export const mayConfirmOwn = ({ rule }: RequestReceipt): boolean =>
  rule.selfConfirm === true || rule.requesterMayApprove === true;

/** Checks the findings by which people settled a lost outcome. */
export async function checkResolutions(matter: Case<RequestReceipt>, entries: LedgerEntry[]): Promise<Resolution[]> {
  const { bundle, receipt, flaws } = matter;
  const findings = entriesOfRequest(matter, entries)
    .filter(({ seq }) => seq <= receipt.entry.seq)
    .filter((entry) => isEvent(entry, "approval.resolved", "approval.outcome_reported"));
  const settling = findings.find((entry) => isEvent(entry, "approval.resolved"));
  const resolutions: Resolution[] = [];
  for (const [index, { member, seq, record }] of receipt.resolutions.entries()) {
    const path = resolutionPath(index);
    await flaws.from(async () => {
      const { value: resolution, digest } = parseRecord(path, "a resolution", Resolution, await bundle.text(path));
      const { memberId, outcome } = resolution;
      const entry = findings.findLast(({ actor }) => actor.member === memberId);
      const isRecorded = entry?.seq === seq && entry.data.record === digest && entry.data.outcome === outcome;
      flaws.unless(digest === record && memberId === member, path, "It is not the resolution that the receipt names.");
      flaws.unless(isRecorded, path, "The ledger does not have it as this person's last finding.");
      flaws.unless(resolution.approvalId === receipt.request.id, path, "It resolves another request.");
      flaws.unless(outcome === settling?.data.outcome, path, "The request was not resolved as it says.");
      const isOwn = memberId === receipt.requester.id;
      flaws.unless(!isOwn || mayConfirmOwn(receipt), path, "The rule does not let the requester resolve.");
      await checkPasskey(matter, entries, { path, seq }, resolution, outcome);
      resolutions.push(resolution);
    });
  }
  if (settling) {
    const named = receipt.resolutions.some(({ seq }) => seq === settling.seq);
    flaws.unless(named, BUNDLE_PATHS.receipt, `It leaves out the resolution in ledger entry ${settling.seq}.`);
  }
  return resolutions;
}

/**
 * Whether as many of the request's own approvers resolved it as its rule asked for. If too few of them remained, the
 * rule of that day applied, which a bundle does not hold.
 */
export const isResolvedUnderOwnRule = ({ resolutions, eligible, rule }: RequestReceipt): boolean =>
  new Set(resolutions.map(({ member }) => member).filter((member) => eligible.includes(member))).size >= rule.quorum;
