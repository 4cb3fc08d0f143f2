import { z } from "zod";
import type { Prompt, PromptArgument } from "#catalog";
import {
  label,
  MAX_PROMPT_ARGUMENT_CHARS,
  MAX_URL_CHARS,
  MAX_WORKFLOW_ARGUMENTS,
  MAX_WORKFLOW_CHARS,
  MAX_WORKFLOW_LINKS,
  oneLine,
  prose,
} from "#core";
import { sql, type Tx } from "#db";

export const workflowName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,63}$/, "use up to 64 lower-case letters, digits, _ and -, as in onboard_vendor");

const Argument = z
  .strictObject({
    name: z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, "use up to 40 lower-case letters, digits and _"),
    label,
    type: z.enum(["text", "number", "integer", "boolean", "date", "choice"]).default("text"),
    required: z.boolean().default(true),
    choices: z.array(label).max(100).optional(),
  })
  .refine(({ type, choices = [] }) => (type === "choice") === choices.length > 0, {
    path: ["choices"],
    error: "a choice needs them, and no other type takes them",
  });
type Argument = z.infer<typeof Argument>;

/** A prompt that a tenant wrote. */
export const Workflow = z.strictObject({
  title: label,
  description: prose(500).overwrite(oneLine).min(1, "must not be empty"),
  arguments: z
    .array(Argument)
    .max(MAX_WORKFLOW_ARGUMENTS)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "two have the same name")
    .default([]),
  text: prose(MAX_WORKFLOW_CHARS)
    .overwrite((text) => text.replace(/\r\n?/g, "\n").trim())
    .min(1, "must not be empty"),
  resources: z
    .array(prose(MAX_URL_CHARS).trim())
    .max(MAX_WORKFLOW_LINKS)
    .overwrite((uris) => [...new Set(uris)])
    .default([]),
});
export type Workflow = z.infer<typeof Workflow>;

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
}: Argument): PromptArgument {
  const text = z.string().trim();
  const schemas: Record<Argument["type"], z.ZodType<string>> = {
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
