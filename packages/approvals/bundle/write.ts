import { type BundleContext, bundleFile, jsonFile, ledgerFiles, zipBundle } from "#ledger";
import { BUNDLE_PATHS, decisionPath, resolutionPath } from "#proof";
import type { RequestParts } from "./parts.ts";
import { readme } from "./readme.ts";

/** Streams the zip. `since` has the numbers of checkpoints that the reader kept. */
export async function writeRequestBundle(
  context: BundleContext,
  parts: RequestParts,
  since: number[],
): Promise<AsyncIterable<Uint8Array>> {
  const { approval, receipt, decisions, findings, entries } = parts;
  const { tenant } = receipt;
  const history = await ledgerFiles(context, tenant, receipt.entry.seq, { entries, since });
  const files = [
    bundleFile(BUNDLE_PATHS.readme, readme(parts, context.origin, history.isStamped)),
    jsonFile(BUNDLE_PATHS.request, approval.request),
    jsonFile(BUNDLE_PATHS.definition, approval.definition),
    ...decisions.map(({ facts }, index) => jsonFile(decisionPath(index), facts)),
    ...findings.map(({ facts }, index) => jsonFile(resolutionPath(index), facts)),
    bundleFile(BUNDLE_PATHS.receipt, parts.signedReceipt),
    ...history.files,
  ];
  return zipBundle(context, { tenant, request: approval.id }, files, receipt.at);
}
