import { z } from "zod";
import { label, MAX_BLANKED_FIELDS, MAX_URL_CHARS, MAX_USAGE_ROWS, prose, REFUSAL_STATUS } from "#core";
import { JsonObject, operations, Paging, page } from "./operation.ts";

/** `ok`, a refusal's code, a server's question to the host, a caller who hung up, or a fault of ours. */
export const CALL_OUTCOMES: string[] = ["ok", ...Object.keys(REFUSAL_STATUS), "input_required", "cancelled", "error"];

export const CallView = z.object({
  id: z.string(),
  at: z.string().describe("When the call began."),
  member: z.object({ id: z.string(), email: z.string() }),
  teams: z.array(z.string()).describe("The member's teams at that time."),
  client: z.object({ id: z.string(), name: z.string().nullable() }),
  address: z.string().nullable().describe("The caller's IP address. A job or a motion has none."),
  kind: z.string().describe("`command`, `read`, `prompt`, `dry run`, `run approved`, or an action on a task."),
  command: z.string().describe("The name of the command or prompt, or the URI or path that was read."),
  subject: z.string().nullable().describe("What a command was about, such as a document's slug."),
  outcome: z.string().describe("`ok`, a refusal's code, `input_required`, `cancelled` or `error`."),
  rule: z.string().nullable().describe("The policy rule or the approval rule behind the outcome."),
  approvalId: z.string().nullable(),
  repeat: z.boolean().describe("The answer was an earlier call's, and nothing ran."),
  durationMs: z.number().nullable().describe("Null in a record of release 0.1.0."),
  requestId: z.string().nullable().describe("The answer's `X-Request-Id`."),
  arguments: JsonObject.nullable().describe("Of a provider's command, if the tenant keeps them."),
});
export type CallView = z.infer<typeof CallView>;

const moment = z.union([z.iso.date(), z.iso.datetime({ offset: true })], {
  error: "must be a date such as 2026-09-30, or a time such as 2026-09-30T14:00:00Z",
});

/** A form that is sent with an empty field filters nothing by it. */
const filter = <T extends z.ZodType<string, string>>(
  value: T,
): z.ZodOptional<z.ZodUnion<readonly [T, z.ZodLiteral<"">]>> =>
  z
    .union([value, z.literal("")], { error: ({ input }) => value.safeParse(input).error?.issues[0]?.message })
    .optional();

export const CallFilter = z.object({
  command: prose(MAX_URL_CHARS).optional().describe("The whole name, URI or path."),
  member: prose(320).optional().describe("An id or an email address."),
  outcome: filter(z.enum(CALL_OUTCOMES)),
  from: filter(moment).describe("The first day in UTC, or the first moment."),
  to: filter(moment).describe("The last day in UTC, or the last moment."),
  kind: prose(100).optional().describe("Unlike the others, this filter has no index."),
});
export type CallFilter = z.infer<typeof CallFilter>;

export const USAGE_GROUPINGS = ["command", "team", "both"] as const;

export const UsageQuery = CallFilter.omit({ kind: true }).extend({ by: z.enum(USAGE_GROUPINGS).default("command") });
export type UsageQuery = z.infer<typeof UsageQuery>;

export const Usage = z.object({
  from: z.string(),
  items: z
    .array(
      z.object({
        command: z.string().nullable(),
        team: z.string().nullable().describe("Null also stands for members of no team."),
        calls: z.number(),
        notOk: z.number(),
        members: z.number(),
      }),
    )
    .describe(`The ${MAX_USAGE_ROWS} with the most calls. A call counts for each team of its member.`),
  isCut: z.boolean(),
});
export type Usage = z.infer<typeof Usage>;

export const KeptArguments = z.object({
  keep: z.boolean(),
  blank: z.array(label).max(MAX_BLANKED_FIELDS).describe("Names of fields, at any depth and in any letter case."),
});
export type KeptArguments = z.infer<typeof KeptArguments>;

export const CALL_OPERATIONS = operations({
  "GET /calls": {
    summary: "Search the record of calls, newest first",
    query: Paging.extend(CallFilter.shape),
    output: page(CallView),
    needs: "audit",
  },
  "GET /calls/export": {
    summary: "Download the record of calls as CSV",
    query: CallFilter,
    output: { file: "text/csv; charset=utf-8" },
    needs: "audit",
  },
  "GET /calls/usage": {
    summary: "Count the calls of commands, by command, by team or by both",
    description: "Without `from`, it counts the 30 days up to `to`, or up to now.",
    query: UsageQuery,
    output: Usage,
    needs: "audit",
  },
});
