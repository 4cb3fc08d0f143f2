import { MAX_STAMP_SKEW_SECONDS } from "#core";
import { BUNDLE_PATHS, checkTimestamp, SMALL_PATHS, type StampedTime, TIMESTAMP_PATHS } from "#proof";
import { type Case, timeOf } from "./case.ts";
import type { NamedCheckpoint } from "./checkpoints.ts";
import { Flaw } from "./flaws.ts";

export type Stamp = { checked: false } | ({ checked: true } & StampedTime);

/** That the stamped checkpoint is of this ledger is checked with the other checkpoints. */
export async function checkStamp(
  { bundle, receipt, flaws, ledgerPath }: Case,
  stamped: NamedCheckpoint,
  own: NamedCheckpoint,
  certificate: Uint8Array | undefined,
): Promise<Stamp> {
  const { file, seq, root } = stamped;
  flaws.unless(
    seq >= receipt.entry.seq,
    file,
    "It is older than the receipt's entry, so its stamp says nothing of that.",
  );
  flaws.unless(seq <= own.seq, file, "It is newer than the bundle's own checkpoint.");
  flaws.unless(
    root !== undefined || ledgerPath !== SMALL_PATHS.entries,
    file,
    "It has no root, which a small bundle needs.",
  );
  const { path } = bundle.file(TIMESTAMP_PATHS.response);
  if (certificate === undefined) return { checked: false };
  const { stamp, fault } = await checkTimestamp(await bundle.bytes(path), await bundle.bytes(file), [certificate]);
  if (fault !== undefined) throw new Flaw(path, fault);
  const ahead = Date.parse(timeOf(receipt)) - Date.parse(stamp.at);
  flaws.unless(
    ahead <= MAX_STAMP_SKEW_SECONDS * 1000,
    BUNDLE_PATHS.receipt,
    `It is dated after its timestamp of ${stamp.at}.`,
  );
  return { checked: true, ...stamp };
}
