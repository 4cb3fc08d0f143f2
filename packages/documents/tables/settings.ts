import { z } from "zod";
import { label, MAX_CLOSED_STATUSES, MAX_INTERVAL_DAYS } from "#core";

/** How a document's tables are checked. A column that is not named here is recognised by its usual names. */
export const CheckSettings = z.strictObject({
  idColumn: label.optional(),
  ownerColumn: label.optional(),
  statusColumn: label.optional(),
  dueColumn: label.optional(),
  openedColumn: label.optional(),
  closeWithinDays: z
    .int()
    .min(1)
    .max(MAX_INTERVAL_DAYS)
    .optional()
    .describe("An item may stay open for this many days from the date in its opened column."),
  closedStatuses: z.array(label).min(1).max(MAX_CLOSED_STATUSES).optional().describe("Every other status is open."),
  dateOrder: z.enum(["day-first", "month-first"]).optional().describe("How to read a date such as 01/02/2026."),
});
export type CheckSettings = z.infer<typeof CheckSettings>;
