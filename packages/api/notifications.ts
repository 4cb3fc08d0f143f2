import { z } from "zod";
import { label, MAX_URL_CHARS } from "#core";
import { emailAddress } from "./members.ts";
import { ById, HELD_BACK, operations } from "./operation.ts";

/** A Slack-compatible incoming webhook, a Standard Webhooks endpoint, or a mailbox. */
const kind = z.enum(["slack", "webhook", "email"]);

export const channelUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).max(MAX_URL_CHARS);

const team = label.describe(
  "It then hears only of requests that a member of this team made, or that its rule gives to the team.",
);
const showSummary = z.boolean().describe("Whether a message about a request has the request's title and summary.");

/** Which requests a channel hears of, and how much. */
export const ChannelScope = z.object({ team: team.nullable().default(null), showSummary: showSummary.default(false) });
export type ChannelScope = z.infer<typeof ChannelScope>;

export const ChannelView = z.object({
  id: z.string(),
  kind,
  name: z.string().describe("No other channel of the tenant has it."),
  host: z.string(),
  address: z.string().nullable().describe("Of a mailbox. A URL is never shown."),
  team: z.string().nullable().describe("The one team that it serves."),
  showSummary,
  createdAt: z.date(),
  lastDeliveredAt: z.date().nullable(),
  lastError: z.string().nullable(),
  stoppedAt: z.date().nullable().describe("When its receiver answered 410. It gets nothing until a test arrives."),
  pausedUntil: z.date().nullable().describe("Its receiver has asked for no message before this time."),
});
export type ChannelView = z.infer<typeof ChannelView>;

export const MailStatus = z.object({
  state: z.enum(["off", "untried", "working", "failing"]).describe("As the tenant's last mail showed it."),
  lastSentAt: z.date().nullable().describe("When the mail server last took a message."),
  lastFailure: z.object({ at: z.date(), recipient: z.string(), error: z.string() }).nullable(),
});
export type MailStatus = z.infer<typeof MailStatus>;

const TestResult = z.object({ ok: z.boolean(), error: z.string().optional() });
export type TestResult = z.infer<typeof TestResult>;

export const NOTIFICATION_OPERATIONS = operations({
  "GET /notifications": {
    summary: "Where notifications go, and whether they arrive",
    output: z.object({
      email: z.boolean().describe("Whether the operator has set up SMTP."),
      mail: MailStatus,
      channels: z.array(ChannelView),
    }),
    needs: "audit",
  },
  "POST /notifications/email/test": {
    summary: "Send a test mail to your own address now",
    output: TestResult,
    command: "test_mail",
    needs: "administer",
  },
  "POST /notifications/channels": {
    summary: "Add a channel. A webhook's `secret` is shown only once",
    body: z.object({
      kind,
      url: channelUrl.optional().describe("For `slack` and `webhook`."),
      address: emailAddress.optional().describe("For `email`."),
      name: label.optional().describe("Its address or host by default."),
      team: team.nullish(),
      showSummary: showSummary.optional().describe("Under dual control, set it afterwards, with the channel's scope."),
    }),
    output: z.object({ id: z.string(), secret: z.string().optional() }),
    command: "add_channel",
    refusals: ["conflict"],
  },
  "GET /notifications/channels/:id": { summary: "Read a channel", params: ById, output: ChannelView, needs: "audit" },
  "PATCH /notifications/channels/:id": {
    summary: "Rename a channel",
    params: ById,
    body: z.object({ name: label }),
    output: z.object({ id: z.string(), name: z.string() }),
    command: "rename_channel",
    refusals: ["conflict"],
  },
  "GET /notifications/channels/:id/scope": {
    summary: "Which team a channel serves, and whether it shows summaries",
    params: ById,
    output: ChannelView.pick({ team: true, showSummary: true }),
    needs: "audit",
  },
  "PUT /notifications/channels/:id/scope": {
    summary: "Set which team a channel serves, and whether it shows summaries",
    params: ById,
    body: ChannelScope,
    output: ChannelView.pick({ team: true, showSummary: true }),
    command: "set_channel_scope",
    refusals: HELD_BACK,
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
    output: TestResult,
    command: "test_channel",
    needs: "administer",
  },
});
