import { isEvent, type LedgerEntry } from "#api";
import { memberUri } from "#core";

/**
 * The passkeys that a member has after these entries: the hash of each public key, by its credential's id. One that was
 * added beside others counts only if its entry says that one of them signed for it.
 */
export function passkeysAfter(entries: LedgerEntry[], memberId: string): Map<string, string> {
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
