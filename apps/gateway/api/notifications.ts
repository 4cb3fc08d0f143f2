import { z } from "zod";
import { requirePermission } from "#core";
import { tenantById } from "#identity";
import { listChannels } from "#notifications";
import type { Services } from "../services.ts";
import { type Api, ById, Json, readAs } from "./route.ts";

const Kind = z.enum(["slack", "webhook"]);

const Settings = z.object({
  email: z.boolean().describe("Whether the operator has set up SMTP."),
  channels: z.array(
    z.object({
      id: z.string(),
      kind: Kind,
      host: z.string(),
      createdAt: z.date(),
      lastDeliveredAt: z.date().nullable(),
      lastError: z.string().nullable(),
    }),
  ),
});

export function notificationRoutes(api: Api, services: Services): void {
  const { invoker, courier, config, db } = services;

  api.get("/notifications", { schema: { summary: "Where notifications go", response: { 200: Settings } } }, (request) =>
    readAs(services, request, "audit", async (tx) => ({
      email: Boolean(config.SMTP_URL),
      channels: await listChannels(tx),
    })),
  );

  api.post(
    "/notifications/channels",
    {
      schema: {
        summary: "Add a channel. A webhook's `secret` is shown only once",
        body: z.object({ kind: Kind, url: z.string() }),
        response: { 200: Json },
      },
    },
    async ({ principal, body }) => (await invoker.invoke(principal, "add_channel", body)).output,
  );

  api.delete(
    "/notifications/channels/:id",
    { schema: { summary: "Remove a channel", params: ById } },
    async ({ principal, params }, reply) => {
      await invoker.invoke(principal, "remove_channel", { ...params });
      return reply.code(204).send();
    },
  );

  api.post(
    "/notifications/channels/:id/test",
    {
      schema: {
        summary: "Send a test message now",
        params: ById,
        response: { 200: z.object({ ok: z.boolean(), error: z.string().optional() }) },
      },
    },
    async ({ principal, params }) => {
      requirePermission(principal, "administer", "test a channel");
      const error = await courier.test(await tenantById(db.directory, principal.tenantId), params.id);
      return { ok: error === undefined, error };
    },
  );
}
