import type { LedgerEntry } from "#api";
import { canonicalJson } from "#core";
import { sql } from "#db";
import { BUNDLE_PATHS, SMALL_PATHS, TIMESTAMP_PATHS } from "#proof";
import { selectEntries } from "../entry.ts";
import { scanEntries } from "../list.ts";
import { proveBundle } from "../proofs.ts";
import { type BundleContext, bundleFile } from "./files.ts";
import type { ZipEntry } from "./zip.ts";

const lines = (entries: LedgerEntry[]): Buffer => Buffer.from(entries.map((one) => `${canonicalJson(one)}\n`).join(""));

async function* wholeLedger({ ledger }: BundleContext, tenantId: string, lastSeq: number): AsyncGenerator<Uint8Array> {
  for await (const entries of scanEntries(ledger, tenantId, { order: "asc" }, lastSeq)) yield lines(entries);
}

/**
 * The files that tie a bundle to the ledger: all of it or, with `small`, only those entries and their proofs. `entry` is
 * the number of the receipt's.
 */
export async function ledgerFiles(
  context: BundleContext,
  tenantId: string,
  entry: number,
  small?: { entries: number[]; since: number[] },
): Promise<{ files: ZipEntry[]; isStamped: boolean }> {
  const { head, proofs, timestamp } = await proveBundle(context, tenantId, { entry, small });
  const files: ZipEntry[] = [];
  if (small) {
    const wanted = sql`unnest(${[...new Set(small.entries)]}::bigint[]) wanted (number),
      lateral (select * from tenant.ledger where seq = wanted.number limit 1) entry`;
    const own = await context.ledger.read(tenantId, (tx) => selectEntries(tx, sql`order by seq`, wanted));
    files.push(
      bundleFile(SMALL_PATHS.entries, lines(own)),
      bundleFile(SMALL_PATHS.proofs, `${JSON.stringify(proofs)}\n`),
    );
  } else files.push({ path: BUNDLE_PATHS.ledger, chunks: wholeLedger(context, tenantId, head.seq) });
  files.push(bundleFile(BUNDLE_PATHS.checkpoint, head.checkpoint));
  if (timestamp) {
    files.push(
      bundleFile(TIMESTAMP_PATHS.checkpoint, timestamp.checkpoint),
      bundleFile(TIMESTAMP_PATHS.response, timestamp.response),
    );
  }
  return { files, isStamped: timestamp !== undefined };
}
