import { Readable } from "node:stream";
import { readRequestParts, requireDisclosable, writeRequestBundle } from "#approvals";
import {
  EXPORT_BUFFER_BYTES,
  MAX_BUNDLE_EXPORTS,
  MAX_BUNDLE_EXPORTS_PER_TENANT,
  MAX_BUNDLE_SECONDS,
  Refusal,
  whenClosed,
} from "#core";
import { hiddenFrom } from "#invoke";
import { readBundleParts, writeBundle } from "#kits";
import type { Services } from "../../services.ts";
import type { ReadRequest, Reads } from "./request.ts";

export type BundleRoute = "GET /filings/:id/bundle" | "GET /approvals/:id/bundle";

interface Export {
  /** The file's name, between the tenant's slug and the extension. */
  name: string;
  /** The size of its largest original. */
  largest: number;
  write(): Promise<AsyncIterable<Uint8Array>>;
}

/** Streams bundles, within this replica's limits on how many it makes at once and for how long. */
export function bundleDownloads({ origin, ledger, keyring, inFlight, catalog }: Services): Pick<Reads, BundleRoute> {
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

  async function send({ by, reply }: ReadRequest<BundleRoute>, { name, largest, write }: Export): Promise<Readable> {
    const endTurn = takeTurn(by.tenantId);
    const chunks = await inFlight
      .hold(by.tenantId, largest + EXPORT_BUFFER_BYTES, whenClosed(reply.raw))
      .then(write)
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
    reply.header("content-disposition", `attachment; filename="${by.tenantSlug}-${name}.zip"`);
    return body;
  }

  return {
    async "GET /filings/:id/bundle"(request) {
      const { params, query, read } = request;
      if (query.since && !query.proof) {
        throw new Refusal("invalid_input", "since: it goes with proof=inclusion. The whole ledger needs no proofs.");
      }
      const parts = await read((tx) => readBundleParts(tx, params.id));
      const { kind, filing, period, revision } = parts.receipt;
      const which = kind ? `${kind}-${filing.slice(0, 8)}` : `r${revision}`;
      return send(request, {
        name: `${period}-${which}${query.proof ? "-small" : ""}`,
        largest: Math.max(0, ...parts.documents.map(({ size }) => size)),
        write: () => writeBundle(context, parts, query.proof ?? "full", [query.since ?? []].flat()),
      });
    },
    async "GET /approvals/:id/bundle"(request) {
      const { by, params, query, read } = request;
      const keys = await keyring.receipts.published();
      const parts = await read((tx) => readRequestParts(tx, params.id, keys));
      const { id, provider } = parts.approval;
      await requireDisclosable(parts, {
        hiddenIn: (command) => hiddenFrom(catalog, by, provider, command),
        schemaOf: async (command) => (await catalog.command(by, command))?.inputSchema,
      });
      return send(request, {
        name: `request-${id.slice(0, 8)}`,
        largest: 0,
        write: () => writeRequestBundle(context, parts, [query.since ?? []].flat()),
      });
    },
  };
}
