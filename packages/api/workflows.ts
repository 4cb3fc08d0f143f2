import { z } from "zod";
import {
  label,
  MAX_URL_CHARS,
  MAX_WORKFLOW_ARGUMENTS,
  MAX_WORKFLOW_CHARS,
  MAX_WORKFLOW_LINKS,
  oneLine,
  prose,
} from "#core";
import { HELD_BACK, Named, operations, page, Switch } from "./operation.ts";

export const workflowName = z
  .string()
  .regex(/^[a-z][a-z0-9_-]{0,63}$/, "use up to 64 lower-case letters, digits, _ and -, as in onboard_vendor");

const WorkflowArgument = z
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
export type WorkflowArgument = z.infer<typeof WorkflowArgument>;

/** A prompt that a tenant wrote. */
export const Workflow = z.strictObject({
  title: label,
  description: prose(500).overwrite(oneLine).min(1, "must not be empty"),
  arguments: z
    .array(WorkflowArgument)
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

export const WorkflowView = z.object({ name: z.string(), ...Workflow.shape, tokens: z.number() });
export type WorkflowView = z.infer<typeof WorkflowView>;

export const KitView = z.object({ name: z.string(), title: z.string(), description: z.string(), enabled: z.boolean() });
export type KitView = z.infer<typeof KitView>;

const ByName = z.object({ name: workflowName });

export const WORKFLOW_OPERATIONS = operations({
  "GET /kits": { summary: "List the kits", output: page(KitView) },
  "GET /kits/:name": { summary: "Describe a kit", params: Named, output: KitView },
  "PUT /kits/:name": {
    summary: "Turn a kit on or off",
    params: Named,
    body: Switch,
    output: Named.extend(Switch.shape),
    command: "set_kit",
    refusals: [...HELD_BACK, "conflict"],
  },
  "GET /workflows": { summary: "List the tenant's own workflows", output: page(WorkflowView) },
  "GET /workflows/:name": { summary: "Read a workflow", params: Named, output: WorkflowView },
  "PUT /workflows/:name": {
    summary: "Check a workflow, and save it",
    params: ByName,
    body: Workflow,
    bodyField: "workflow",
    output: Named.extend({ tokens: z.number() }),
    command: "set_workflow",
    refusals: ["conflict"],
  },
  "POST /workflows/:name/check": {
    summary: "Check a workflow, and save nothing",
    params: Named,
    body: Workflow,
    output: z.object({ tokens: z.number(), problems: z.array(z.string()) }),
    needs: "administer",
  },
  "DELETE /workflows/:name": { summary: "Remove a workflow", params: ByName, output: null, command: "remove_workflow" },
});
