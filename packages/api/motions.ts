import { z } from "zod";
import { prose } from "#core";
import { ById, JsonObject, operations, ordinal, Paging, Person, page } from "./operation.ts";

export const motionName = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,63}$/, "use up to 64 lower-case letters, digits and hyphens, as in renewal-risk");

export const RUN_STATES = ["queued", "running", "waiting", "done", "failed", "unknown", "cancelled"] as const;

export type RunState = (typeof RUN_STATES)[number];

export const STEP_STATES = ["done", "skipped", "sending", "waiting", "failed", "unknown"] as const;

const Tokens = z.object({ input: z.number(), output: z.number() });

export const MotionView = z.object({
  name: z.string(),
  title: z.string(),
  state: z.enum(["off", "on", "paused"]),
  reason: z.string().nullable().describe("Why it is paused, or why it last could not start a run."),
  activeVersion: z.number().nullable(),
  latestVersion: z.number(),
  nextAt: z.date().nullable(),
  author: Person.describe("Of the version that is on, or else of the newest. Its steps run as this member."),
});
export type MotionView = z.infer<typeof MotionView>;

export const VersionSummary = z.object({
  version: z.number(),
  digest: z.string(),
  author: Person,
  createdAt: z.date(),
});
export type VersionSummary = z.infer<typeof VersionSummary>;

export const RunSummary = z.object({
  id: z.string(),
  motion: z.string(),
  version: z.number(),
  state: z.enum(RUN_STATES),
  cause: z.string(),
  reason: z.string().nullable(),
  createdAt: z.date(),
  endedAt: z.date().nullable(),
  tokens: Tokens,
  modelCalls: z.number(),
});
export type RunSummary = z.infer<typeof RunSummary>;

const StepView = z.object({
  path: z.string(),
  command: z.string().nullable(),
  state: z.enum([...STEP_STATES, "cancelled"]),
  approvalId: z.string().nullable(),
  tokens: Tokens.nullable(),
  note: z.string().nullable(),
  at: z.date(),
});

export type StepView = z.infer<typeof StepView>;

const OutlineStep = StepView.extend({
  kind: z.enum(["run", "filter", "map", "join", "judge", "notify", "if", "each"]),
  state: z.enum([...StepView.shape.state.options, "running", "pending", "not_run"]),
  depth: z.number().describe("How many `if` and `each` steps it is inside."),
  at: z.date().nullable().describe("null for a step with no input or output on record."),
});
export type OutlineStep = z.infer<typeof OutlineStep>;

export const RunView = RunSummary.extend({
  trigger: z.unknown(),
  output: z.unknown(),
  steps: z.array(StepView).describe("The steps that have a record, in the order in which they began."),
  outline: z.array(OutlineStep).describe("Those steps, with `if`, `each`, and the steps that have not run."),
});
export type RunView = z.infer<typeof RunView>;

export const MotionDetail = MotionView.extend({
  versions: z.array(VersionSummary),
  webhook: z.object({ url: z.string(), secret: z.string() }).nullable().describe("For its author alone."),
});
export type MotionDetail = z.infer<typeof MotionDetail>;

export const VersionDetail = VersionSummary.extend({ source: z.string(), definition: JsonObject, pins: JsonObject });
export type VersionDetail = z.infer<typeof VersionDetail>;

const ByName = z.object({ name: motionName });

/** A motion is changed by the commands of its kit, through `POST /commands/{name}`. */
export const MOTION_OPERATIONS = operations({
  "GET /motions": { summary: "List motions", output: page(MotionView) },
  "GET /motions/:name": { summary: "Read a motion", params: ByName, output: MotionDetail },
  "GET /motions/:name/versions/:version": {
    summary: "Read a version",
    params: ByName.extend({ version: ordinal }),
    output: VersionDetail,
  },
  "GET /motions/:name/runs": {
    summary: "List a motion's runs, newest first",
    params: ByName,
    query: Paging,
    output: page(RunSummary),
  },
  "GET /runs/:id": { summary: "Read a run. Only its motion's author sees its data", params: ById, output: RunView },
  "GET /runs/:id/step": {
    summary: "Read a step's input and output",
    params: ById,
    query: z.object({ path: prose(2_000) }),
    output: z.object({ input: z.unknown(), output: z.unknown() }),
  },
});
