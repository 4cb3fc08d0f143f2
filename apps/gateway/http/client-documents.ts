import type { FastifyInstance } from "fastify";
import { ProviderName } from "#api";
import { TENANT_SLUG } from "#identity";
import { CLIENT_DOCUMENT, clientDocument, connectUrl } from "#providers";
import type { Services } from "../services.ts";

/**
 * The client ID metadata documents by which providers' authorization servers know the gateway. One is made from its
 * address alone, so it does not tell whether a tenant or a provider exists.
 */
export async function clientDocumentRoutes(app: FastifyInstance, { services }: { services: Services }): Promise<void> {
  app.get<{ Params: { tenant: string; provider: string } }>(
    `/t/:tenant/connections/:provider/${CLIENT_DOCUMENT}`,
    async ({ params: { tenant, provider } }, reply) => {
      if (!TENANT_SLUG.test(tenant) || !ProviderName.safeParse(provider).success) return reply.callNotFound();
      reply.header("cache-control", "public, max-age=3600");
      return clientDocument(connectUrl(services.origin, tenant, provider));
    },
  );
}
