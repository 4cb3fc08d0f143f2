import type { FastifyInstance } from "fastify";
import type { PageOptions } from "./options.ts";

export function signOutRoutes(app: FastifyInstance, { authorization }: PageOptions): void {
  app.post("/sign-out", async (request, reply) => {
    await authorization.signOut(request.raw, reply.raw, request.browser);
    return reply.code(204).send();
  });

  // It takes no token or cookie, because the tab that asks may have lost the one and be at another origin than the other.
  app.get<{ Params: { grant: string } }>("/sign-out/:grant", async ({ params }) => ({
    signedOut: await authorization.consoleSignIns.wasSignedOut(params.grant),
  }));
}
