import { isEvent, type LedgerEntry, type PasskeyProof } from "#api";
import { memberUri, sha256 } from "#core";
import { type DecisionStatement, verifyDecisionPasskey } from "#proof";
import type { Case } from "./case.ts";

/**
 * The passkeys that a member has after these entries: the hash of each public key, by its credential's id. One that was
 * added beside others counts only if its entry says that one of them signed for it.
 */
function passkeysAfter(entries: LedgerEntry[], memberId: string): Map<string, string> {
  const held = new Map<string, string>();
  for (const entry of entries.filter(({ subject }) => subject === memberUri(memberId))) {
    if (isEvent(entry, "passkey.removed")) held.delete(entry.data.credentialId);
    if (isEvent(entry, "passkey.enrolled")) {
      const { credentialId, publicKeySha256, signedWith = "" } = entry.data;
      if (held.size === 0 || held.has(signedWith)) held.set(credentialId, publicKeySha256);
    }
  }
  return held;
}

/** Checks the passkey of a decision or a finding, which ledger entry `seq` records. */
export async function checkPasskey(
  { receipt, flaws }: Case,
  entries: LedgerEntry[],
  { path, seq }: { path: string; seq: number },
  { memberId, passkey }: { memberId: string; passkey?: PasskeyProof | null },
  decision: DecisionStatement["decision"],
): Promise<void> {
  if (!passkey)
    return flaws.unless(!receipt.rule.requirePasskey, path, "The rule requires a passkey, and it has none.");
  const { id: approvalId, digest } = receipt.request;
  const signed = await verifyDecisionPasskey(passkey, { approvalId, digest, decision });
  flaws.unless(signed, path, "Its passkey assertion is not a signature of this decision on this request.");
  const earlier = entries.filter((entry) => entry.seq < seq);
  const enrolled = passkeysAfter(earlier, memberId).get(passkey.credentialId) === sha256(passkey.publicKey);
  flaws.unless(enrolled, path, "The ledger does not show its passkey as enrolled for this person at the time.");
}
