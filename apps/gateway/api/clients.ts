import { z } from "zod";
import { AllowedClients, allowedClients, listClients, NewClient } from "#identity";
import type { Services } from "../services.ts";
import { type Api, ById, Json, pageSchema, readAs } from "./route.ts";

const Client = z.object({
  id: z.string(),
  kind: z.enum(["app", "service"]),
  name: z.string(),
  redirectUris: z.array(z.string()),
  confidential: z.boolean(),
  trusted: z.boolean(),
  roles: z.array(z.string()),
  createdAt: z.date(),
});

export function clientRoutes(api: Api, services: Services): void {
  const { invoker } = services;

  api.get(
    "/clients",
    { schema: { summary: "List the clients that admins registered", response: { 200: pageSchema(Client) } } },
    (request) => readAs(services, request, "audit", async (tx) => ({ items: await listClients(tx), nextCursor: null })),
  );

  api.post(
    "/clients",
    {
      schema: {
        summary: "Register an app or a service account. Its `secret` is shown only once",
        body: NewClient,
        response: { 200: Json },
      },
    },
    async ({ principal, body }) => (await invoker.invoke(principal, "register_client", body)).output,
  );

  api.delete(
    "/clients/:id",
    { schema: { summary: "Delete a client, and end its grants", params: ById } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "delete_client", { ...params });
      return reply.code(204).send();
    },
  );

  api.get(
    "/client-policy",
    {
      schema: {
        summary: "Which hosts may connect",
        response: { 200: z.object({ allowed: z.array(z.string()).nullable() }) },
      },
    },
    (request) => readAs(services, request, "audit", async (tx) => ({ allowed: await allowedClients(tx) })),
  );

  api.put(
    "/client-policy",
    {
      schema: {
        summary: "Limit which hosts may connect, and disconnect the others",
        body: z.object({ allowed: AllowedClients }),
        response: { 200: Json },
      },
    },
    async ({ principal, body }) => (await invoker.invoke(principal, "set_client_policy", body)).output,
  );
}
