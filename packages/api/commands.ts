import { z } from "zod";
import { MAX_LABEL_CHARS, prose } from "#core";
import { ANY_COMMAND, HELD_BACK, JsonObject, Named, operations, Paging, page, searchWords } from "./operation.ts";
export const EFFECTS = ["read", "write", "consequential"] as const;

export type Effect = (typeof EFFECTS)[number];

/** An argument that any call may have: why it is wanted. Reviewers read it, and the command never gets it. */
export const REASON_ARGUMENT = "countersign_reason";

export const CommandDescription = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  effect: z.enum(EFFECTS),
  provider: z.string().nullable(),
  inputSchema: JsonObject,
  outputSchema: JsonObject,
});
export type CommandDescription = z.infer<typeof CommandDescription>;

export const CommandOutput = JsonObject.describe("As the command's own `outputSchema` describes it.");

export const DryRun = z.object({
  command: z.string(),
  effect: z.enum(EFFECTS),
  input: JsonObject,
  needsApproval: z.boolean(),
  request: JsonObject.nullable().describe("What a provider would be sent, without its credential."),
});
export type DryRun = z.infer<typeof DryRun>;

export const Explanation = z.object({
  command: z.string(),
  member: z.string(),
  allowed: z.boolean(),
  needsApproval: z.boolean(),
  argumentsChecked: z.boolean().describe("False when no input was given: a call may then still be denied, or gated."),
  caveat: z.string().nullable().describe("What the verdict leaves open, in words."),
  steps: z.array(z.object({ rule: z.string(), outcome: z.string(), detail: z.string() })),
});
export type Explanation = z.infer<typeof Explanation>;

/** The refusals that any command's call can meet. */
export const CALL_REFUSALS = [
  ...HELD_BACK,
  "approval_not_open",
  "subject_changed",
  "draft_incomplete",
  "already_filed",
  "in_progress",
  "session_lost",
  "connection_required",
  "definition_changed",
  "conflict",
  "upstream_failed",
] as const;

export const COMMAND_OPERATIONS = operations({
  "GET /commands": {
    summary: "Search the commands that you may run",
    query: Paging.extend({ q: searchWords.default(""), provider: searchWords.optional() }),
    output: page(CommandDescription),
  },
  "GET /commands/:name": {
    summary: "Describe a command",
    params: Named,
    output: CommandDescription.extend({ examples: z.array(JsonObject) }),
  },
  "POST /commands/:name": {
    summary: "Run a command, with its input as the body. A repeat carries the header Countersign-Repeat",
    description: `Beside the input, \`${REASON_ARGUMENT}\` may say why, for the reviewer of a call that needs approval.`,
    params: Named,
    body: JsonObject.optional(),
    output: CommandOutput,
    command: ANY_COMMAND,
    refusals: [...CALL_REFUSALS, "precondition_failed"],
  },
  "POST /commands/:name/dry-run": {
    summary: "Check a call, and say what it would do",
    params: Named,
    body: JsonObject.optional(),
    output: DryRun,
    refusals: ["definition_changed", "conflict"],
  },
  "POST /policy/explanation": {
    summary: "Say why a call would be allowed or not",
    body: z.strictObject({
      command: prose(MAX_LABEL_CHARS),
      input: JsonObject.optional(),
      member: prose(300).optional().describe("An id or an email address."),
    }),
    output: Explanation,
    refusals: ["not_found"],
  },
});
