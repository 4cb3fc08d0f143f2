import { z } from "zod";
import { label, MAX_MOTION_CHARS, MAX_PROMPT_ARGUMENT_CHARS, MAX_URL_CHARS, prose } from "#core";
import { HELD_BACK, operations } from "./operation.ts";

export const MotionProblem = z.object({
  rule: z.string(),
  path: z.string(),
  line: z.number().optional(),
  message: z.string(),
  suggestion: z.string().describe("A command that works, and shows what is allowed."),
});
export type MotionProblem = z.infer<typeof MotionProblem>;

export const Validated = z.object({
  valid: z.boolean(),
  problems: z.array(MotionProblem),
  previews: z.array(z.object({ path: z.string(), output: z.unknown() })),
});
export type Validated = z.infer<typeof Validated>;

export const Composition = Validated.extend({
  source: z.string().describe("The last draft. Nothing is committed."),
  rounds: z.array(z.object({ action: z.string(), detail: z.string() })),
  tokens: z.object({ input: z.number(), output: z.number() }),
});
export type Composition = z.infer<typeof Composition>;

const baseUrl = z
  .url({ protocol: /^https?$/ })
  .max(MAX_URL_CHARS)
  .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, "must hold no password; use apiKey");

/** A model's settings without its API key. */
export const ModelView = z.object({ provider: z.enum(["anthropic", "openai", "compatible"]), model: label, baseUrl });
export type ModelView = z.infer<typeof ModelView>;

export const ModelInput = z.strictObject({
  ...ModelView.shape,
  baseUrl: baseUrl.optional().describe("Needed for a compatible endpoint."),
  apiKey: z
    .string()
    .trim()
    .max(4_000)
    .regex(/^[\x21-\x7e]+$/, "must be ASCII with no spaces")
    .optional()
    .describe("Left out, the stored one stays while the address does."),
});
export type ModelInput = z.infer<typeof ModelInput>;

export const COMPOSER_OPERATIONS = operations({
  "POST /motions/validation": {
    summary: "Check a motion, and preview its reads",
    body: z.object({ source: prose(MAX_MOTION_CHARS) }),
    output: Validated,
    command: "validate_motion",
    refusals: ["not_found"],
  },
  "POST /motions/composition": {
    summary: "Have the organisation's model draft a motion. It commits nothing",
    body: z.object({ description: prose(MAX_PROMPT_ARGUMENT_CHARS).trim().min(1) }),
    output: Composition,
    command: "draft_motion",
    needs: "write",
    refusals: ["not_found", "conflict", "upstream_failed"],
  },
  "GET /model": {
    summary: "Read the organisation's model, without its key",
    output: ModelView,
    refusals: ["not_found"],
  },
  "PUT /model": {
    summary: "Set the organisation's model",
    body: ModelInput,
    output: ModelView,
    command: "save_model",
    needs: "administer",
    refusals: HELD_BACK,
  },
  "DELETE /model": { summary: "Remove the organisation's model", output: null, command: "remove_model" },
});
