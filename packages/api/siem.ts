import { z } from "zod";
import { MAX_SIEM_HEADER_CHARS } from "#core";
import { channelUrl } from "./notifications.ts";
import { HELD_BACK, operations } from "./operation.ts";

export const SIEM_FORMATS = ["array", "lines"] as const;

export const siemFormat = z.enum(SIEM_FORMATS).describe("A JSON array of events, or one event a line.");

/** These frame, route or sign the request. */
const OURS =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|http2-settings|(content|proxy|webhook)-.*)$/i;

/** RFC 9110 §5.1. */
export const siemHeaderName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/, "must be a header's name, such as Authorization, with no space or colon")
  .refine((name) => !OURS.test(name), "is set by Countersign or by the connection. Choose another header");

const headerValue = z
  .string()
  .trim()
  .min(1)
  .max(MAX_SIEM_HEADER_CHARS)
  .regex(/^[ -~]*$/, "must be one line of ASCII");

export const SiemInput = z.strictObject({
  url: channelUrl.optional().describe("Left out, the stored one stays. Only its origin is ever shown."),
  header: z
    .strictObject({ name: siemHeaderName, value: headerValue })
    .nullish()
    .describe("Left out, the stored one stays while the origin does. Its value is never shown."),
  format: siemFormat.optional(),
});
export type SiemInput = z.infer<typeof SiemInput>;

export const SiemSettings = z.object({ origin: z.string(), headerName: z.string().nullable(), format: siemFormat });

export const SiemView = SiemSettings.extend({
  createdAt: z.date(),
  state: z.enum(["untried", "working", "failing"]),
  lastDeliveredAt: z.date().nullable(),
  lastError: z.string().nullable(),
  lastErrorAt: z.date().nullable(),
  backlog: z.object({ calls: z.number(), entries: z.number(), oldestAt: z.date().nullable() }),
});
export type SiemView = z.infer<typeof SiemView>;

export const SavedSiem = SiemSettings.extend({
  secret: z.string().optional().describe("Signs the batches. It is new for each origin, and shown once."),
});

export const SIEM_OPERATIONS = operations({
  "GET /siem": {
    summary: "Where calls and the ledger stream to, and how far they are",
    output: SiemView,
    needs: "audit",
  },
  "PUT /siem": {
    summary: "Stream calls and the ledger to a SIEM, or change where they go",
    body: SiemInput,
    output: SavedSiem,
    command: "save_siem",
    needs: "administer",
    refusals: HELD_BACK,
  },
  "DELETE /siem": { summary: "Stop streaming", output: null, command: "remove_siem", refusals: HELD_BACK },
});
