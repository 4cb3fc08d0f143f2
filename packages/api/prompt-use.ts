import { z } from "zod";
import { label, PROMPT_USE_DAYS } from "#core";
import { operations } from "./operation.ts";

const Counted = z.object({
  requests: z.number().describe("MCP requests of any kind."),
  lists: z.number(),
  gets: z.number(),
  templates: z.number().describe("Calls of get_workflow_template."),
});

const Words = z.object({ title: z.string(), description: z.string() });

const HostUse = z.object({
  host: z.string().nullable().describe("The client's name. Null stands for all the hosts past the limit."),
  standing: z.enum(["absent", "never_lists", "lists_unpicked", "picked"]),
  period: Counted,
  before: Counted.describe("The same host, in as many days just before."),
  days: z.array(Counted.extend({ day: z.string() })).describe("Only those on which it was active."),
  prompts: z.array(z.object({ name: z.string(), gets: z.number(), templates: z.number() })),
});
export type HostUse = z.infer<typeof HostUse>;

const Rewording = z.object({ day: z.string(), prompt: z.string(), before: Words, after: Words });
export type Rewording = z.infer<typeof Rewording>;

export const PromptUse = z.object({
  from: z.string(),
  to: z.string(),
  retentionDays: z.number(),
  prompts: z.array(z.string()).describe("Every prompt that a host has been offered."),
  hosts: z.array(HostUse).describe("By name. Hosts list at different rates, so their counts do not compare."),
  changes: z.array(Rewording),
});
export type PromptUse = z.infer<typeof PromptUse>;

export const PROMPT_USE_OPERATIONS = operations({
  "GET /prompt-use": {
    summary: "How often each host listed and fetched prompts, by UTC day",
    query: z.object({
      // At most half the retention, because the report compares with the period before.
      days: z.coerce
        .number<number | string>()
        .pipe(
          z
            .int()
            .min(1)
            .max(PROMPT_USE_DAYS / 2),
        )
        .default(30),
      prompt: label.optional().describe("Count the gets and template calls of this prompt alone."),
    }),
    output: PromptUse,
    needs: "audit",
  },
});
