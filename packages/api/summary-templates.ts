import { z } from "zod";
import { label, MAX_SUMMARY_TEMPLATE_CHARS, prose } from "#core";
import { HELD_BACK, operations, page } from "./operation.ts";

export const TemplateText = prose(MAX_SUMMARY_TEMPLATE_CHARS)
  .trim()
  .min(1, "must not be empty")
  .describe("Words, with fields of the input in braces: `Pay {amount} to {payee.name}`.");

export const SummaryTemplate = z.object({ command: z.string(), template: z.string() });
export type SummaryTemplate = z.infer<typeof SummaryTemplate>;

const params = z.object({ command: label });

export const SUMMARY_TEMPLATE_OPERATIONS = operations({
  "GET /summary-templates": {
    summary: "List the templates from which requests' summaries are made",
    output: page(SummaryTemplate),
    needs: "audit",
  },
  "GET /summary-templates/:command": {
    summary: "Read a command's template",
    params,
    output: SummaryTemplate,
    needs: "audit",
  },
  "PUT /summary-templates/:command": {
    summary: "Set a command's template. It is checked against the command's input schema",
    params,
    body: z.object({ template: TemplateText }),
    output: SummaryTemplate,
    command: "set_summary_template",
    refusals: HELD_BACK,
  },
  "DELETE /summary-templates/:command": {
    summary: "Delete a command's template, so that its summaries are made from its schema",
    params,
    output: null,
    command: "delete_summary_template",
    refusals: HELD_BACK,
  },
});
