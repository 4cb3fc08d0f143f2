import type { FastifyInstance } from "fastify";
import type { Services } from "../services.ts";

/** Public, and never cached: a receipt may be checked the moment after a rotation. */
export async function receiptKeyRoutes(app: FastifyInstance, { services }: { services: Services }): Promise<void> {
  app.get("/.well-known/countersign-receipt-keys.json", async (_request, reply) => {
    reply.header("access-control-allow-origin", "*").header("cache-control", "no-store");
    return services.keyring.receipts.published();
  });
}
