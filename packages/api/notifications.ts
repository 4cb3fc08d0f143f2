import { z } from "zod";
import { MAX_URL_CHARS } from "#core";
import { ById, HELD_BACK, operations } from "./operation.ts";

/** A Slack-compatible incoming webhook, or a Standard Webhooks endpoint. */
const kind = z.enum(["slack", "webhook"]);

export const ChannelView = z.object({
  id: z.string(),
  kind,
  host: z.string(),
  createdAt: z.date(),
  lastDeliveredAt: z.date().nullable(),
  lastError: z.string().nullable(),
});
export type ChannelView = z.infer<typeof ChannelView>;

export const NOTIFICATION_OPERATIONS = operations({
  "GET /notifications": {
    summary: "Where notifications go",
    output: z.object({
      email: z.boolean().describe("Whether the operator has set up SMTP."),
      channels: z.array(ChannelView),
    }),
    needs: "audit",
  },
  "POST /notifications/channels": {
    summary: "Add a channel. A webhook's `secret` is shown only once",
    body: z.object({
      kind,
      url: z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(MAX_URL_CHARS),
    }),
    output: z.object({ id: z.string(), secret: z.string().optional() }),
    command: "add_channel",
    refusals: ["conflict"],
  },
  "DELETE /notifications/channels/:id": {
    summary: "Remove a channel",
    params: ById,
    output: null,
    command: "remove_channel",
    refusals: HELD_BACK,
  },
  "POST /notifications/channels/:id/test": {
    summary: "Send a test message now",
    params: ById,
    output: z.object({ ok: z.boolean(), error: z.string().optional() }),
    command: "test_channel",
    needs: "administer",
  },
});
