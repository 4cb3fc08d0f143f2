import { Readable } from "node:stream";
import {
  EXPORT_BUFFER_BYTES,
  MAX_BUNDLE_EXPORTS,
  MAX_BUNDLE_EXPORTS_PER_TENANT,
  MAX_BUNDLE_SECONDS,
  Refusal,
  whenClosed,
} from "#core";
import { readBundleParts, writeBundle } from "#kits";
import type { Services } from "../../services.ts";
import type { Reads } from "./request.ts";

/** Streams a filing's bundle, within this replica's limits on how many it makes at once and for how long. */
export function bundleDownload({ origin, ledger, keyring, inFlight }: Services): Reads["GET /filings/:id/bundle"] {
  const context = { origin, ledger, signer: keyring.receipts };
  /** The tenant of each running export. Each holds one original file in memory, so their number is limited. */
  const exporting: string[] = [];

  function takeTurn(tenantId: string): () => void {
    const own = exporting.filter((id) => id === tenantId);
    if (exporting.length >= MAX_BUNDLE_EXPORTS || own.length >= MAX_BUNDLE_EXPORTS_PER_TENANT) {
      throw new Refusal("rate_limited", "Too many bundles are being exported. Try again shortly.", { retryAfter: 5 });
    }
    exporting.push(tenantId);
    return () => void exporting.splice(exporting.indexOf(tenantId), 1);
  }

  return async ({ by, params, reply, read }) => {
    const parts = await read((tx) => readBundleParts(tx, context, params.id));
    const largest = Math.max(0, ...parts.documents.map(({ size }) => size));
    const endTurn = takeTurn(by.tenantId);
    const chunks = await inFlight
      .hold(by.tenantId, largest + EXPORT_BUFFER_BYTES, whenClosed(reply.raw))
      .then(() => writeBundle(context, parts))
      .catch((error: unknown) => {
        endTurn();
        throw error;
      });
    const body = Readable.from(chunks, { objectMode: false });
    // Destroy the response, not the body: with a stalled reader the body would never finish.
    const deadline = setTimeout(() => reply.raw.destroy(), MAX_BUNDLE_SECONDS * 1000).unref();
    body.once("close", () => {
      clearTimeout(deadline);
      endTurn();
    });
    const { kind, filing, period, revision } = parts.receipt;
    const which = kind ? `${kind}-${filing.slice(0, 8)}` : `r${revision}`;
    reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-${period}-${which}.zip"`);
    return body;
  };
}
