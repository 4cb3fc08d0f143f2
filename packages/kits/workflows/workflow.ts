import { z } from "zod";
import type { Workflow, WorkflowArgument } from "#api";
import type { Prompt, PromptArgument } from "#catalog";
import { MAX_PROMPT_ARGUMENT_CHARS } from "#core";
import { sql, type Tx } from "#db";

export type StoredWorkflow = Workflow & { name: string; tokens: number };

export async function listWorkflows(tx: Tx): Promise<StoredWorkflow[]> {
  const rows = await tx.all<{ name: string; tokens: number; workflow: Workflow }>(
    sql`select name, tokens, workflow from tenant.workflows order by name`,
  );
  return rows.map(({ workflow, ...row }) => ({ ...workflow, ...row }));
}

function oneOf(choices: string[]): z.ZodType<string> {
  const spelt = (text: string): string => choices.find((choice) => choice.toLowerCase() === text.toLowerCase()) ?? text;
  return z
    .string()
    .trim()
    .overwrite(spelt)
    .refine((text) => choices.includes(text), `must be one of: ${choices.join(", ")}`);
}

/** MCP gives every argument as a string. */
function argumentOf({
  name,
  label: description,
  type,
  required,
  choices = type === "boolean" ? ["true", "false"] : [],
}: WorkflowArgument): PromptArgument {
  const text = z.string().trim();
  const schemas: Record<WorkflowArgument["type"], z.ZodType<string>> = {
    text: z.string().max(MAX_PROMPT_ARGUMENT_CHARS),
    number: text.regex(/^[-+]?\d{1,30}(\.\d{1,30})?$/, "must be a number, such as 1250.5"),
    integer: text.regex(/^[-+]?\d{1,30}$/, "must be a whole number"),
    date: text.pipe(z.iso.date("must be a date, such as 2026-09-30")),
    boolean: oneOf(choices.length > 0 ? choices : ["true", "false"]),
    choice: oneOf(choices),
  };
  return { name, description, required, schema: schemas[type], suggestions: () => choices };
}

/** Each member gets links only to what they may read. */
export function promptOf({ name, title, description, text, resources, arguments: asked }: StoredWorkflow): Prompt {
  return {
    ...{ name, title, description, text },
    arguments: asked.map(argumentOf),
    links: async (by, _values, catalog) =>
      (await Promise.all(resources.map((uri) => catalog.linkTo(by, uri)))).flatMap((link) => link ?? []),
  };
}
