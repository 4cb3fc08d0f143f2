import { Readable } from "node:stream";
import { MAX_BUNDLE_EXPORTS, MAX_BUNDLE_EXPORTS_PER_TENANT, MAX_BUNDLE_SECONDS, Refusal } from "#core";
import { readBundleParts, writeBundle } from "#kits";
import type { Services } from "../services.ts";
import { type Api, ById, readAs } from "./route.ts";

export function bundleRoutes(api: Api, services: Services): void {
  const context = { origin: services.origin, ledger: services.ledger, signer: services.keyring.receipts };
  /** The tenant of each export under way. One holds an original in memory, so their number bounds the total. */
  const exporting: string[] = [];

  function takeTurn(tenantId: string): () => void {
    const own = exporting.filter((id) => id === tenantId);
    if (exporting.length >= MAX_BUNDLE_EXPORTS || own.length >= MAX_BUNDLE_EXPORTS_PER_TENANT) {
      throw new Refusal("rate_limited", "Too many bundles are being exported. Try again shortly.", { retryAfter: 5 });
    }
    exporting.push(tenantId);
    return () => void exporting.splice(exporting.indexOf(tenantId), 1);
  }

  api.get(
    "/filings/:id/bundle",
    {
      // Fastify would answer HEAD by making the whole zip and dropping it.
      exposeHeadRoute: false,
      schema: { summary: "Download a filing with its proof, as a zip that verifies offline", params: ById },
    },
    async (request, reply) => {
      const parts = await readAs(services, request, "audit", (tx) => readBundleParts(tx, context, request.params.id));
      const endTurn = takeTurn(request.principal.tenantId);
      const chunks = await writeBundle(context, parts).catch((error: unknown) => {
        endTurn();
        throw error;
      });
      const body = Readable.from(chunks, { objectMode: false });
      // The response is what must end: a reader that has stalled would never let the body finish.
      const deadline = setTimeout(() => reply.raw.destroy(), MAX_BUNDLE_SECONDS * 1000).unref();
      body.once("close", () => {
        clearTimeout(deadline);
        endTurn();
      });
      const { period, revision } = parts.receipt;
      return reply
        .type("application/zip")
        .header("cache-control", "no-store")
        .header(
          "content-disposition",
          `attachment; filename="${request.principal.tenantSlug}-${period}-r${revision}.zip"`,
        )
        .send(body);
    },
  );
}
