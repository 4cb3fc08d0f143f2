import { z } from "zod";
import { motionName } from "#api";
import {
  label,
  MAX_CHANNELS,
  MAX_EXPRESSION_CHARS,
  MAX_JUDGEMENT_TOKENS,
  MAX_LOOP_TURNS,
  MAX_MESSAGE_CHARS,
  MAX_MOTION_STEPS,
  MAX_URL_CHARS,
  MIN_POLL_SECONDS,
  prose,
} from "#core";

const id = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}$/, "use up to 40 lower-case letters, digits and _")
  .describe("Later steps read this one's output as steps.ID.");
const cel = prose(MAX_EXPRESSION_CHARS).trim().min(1).describe("A CEL expression. A leading = is allowed.");
const value = z.unknown().describe("Any JSON. A string in it that begins with = is a CEL expression.");
const fields = z.record(z.string(), value);
const command = z.string().regex(/^[\w.-]{1,128}$/, "must be a command's name; no expression can choose one");

const Run = z.strictObject({
  id,
  run: command,
  with: fields.default({}),
  all: z.boolean().default(false).describe("Follows a read's pages, and joins their lists."),
});

const Filter = z.strictObject({
  id,
  filter: cel.describe("The list."),
  where: cel.describe("True of each `item` to keep."),
});

const Mapping = z.strictObject({ id, map: cel.describe("The list."), to: value.describe("What each `item` becomes.") });

const Join = z.strictObject({
  id,
  join: z.strictObject({
    left: cel,
    right: cel,
    on: z.union([cel, z.strictObject({ left: cel, right: cel })]).describe("The key of an `item`."),
    identity: cel
      .optional()
      .describe(
        "What an `item`'s key stands for, such as item.account.id. A key that stands for two on one side is ambiguous.",
      ),
    expect: z
      .enum(["one", "many"])
      .default("one")
      .describe("With one, a key that several right records have is ambiguous."),
  }),
});

const Judge = z.strictObject({
  id,
  judge: z.strictObject({
    instructions: prose(4_000).min(1).describe("Fixed text."),
    input: value.describe("The data. When it is null or empty, no model is called and the output is null."),
    schema: z.record(z.string(), z.unknown()).describe("The JSON Schema of the answer, an object."),
    maxTokens: z.int().min(100).max(MAX_JUDGEMENT_TOKENS).describe("The budget for input and output together."),
  }),
});

const Notify = z.strictObject({
  id,
  notify: z.strictObject({
    to: value.default([]).describe("A member's email address, or a list of them."),
    channels: z.array(label).max(MAX_CHANNELS).default([]).describe("The names of notification channels."),
    message: prose(MAX_MESSAGE_CHARS).min(1).describe("Plain text, or an expression that gives it."),
  }),
});

export type NotifyStep = z.infer<typeof Notify>;
export type RunStep = z.infer<typeof Run>;
export type JoinStep = z.infer<typeof Join>;
export type JudgeStep = z.infer<typeof Judge>;
export interface IfStep {
  id: string;
  if: string;
  then: Step[];
  else: Step[];
}
export interface EachStep {
  id: string;
  each: string;
  max: number;
  steps: Step[];
}
export type Step =
  RunStep | z.infer<typeof Filter> | z.infer<typeof Mapping> | JoinStep | JudgeStep | NotifyStep | IfStep | EachStep;

const steps: z.ZodType<Step[]> = z.lazy(() => z.array(z.union(Object.values(STEP_KINDS))).max(MAX_MOTION_STEPS));

/** Each kind of step, by the key that marks it. A branch gives its last step's output; a loop, a list of those. */
export const STEP_KINDS: Record<
  "run" | "filter" | "map" | "join" | "judge" | "notify" | "if" | "each",
  z.ZodType<Step>
> = {
  run: Run,
  filter: Filter,
  map: Mapping,
  join: Join,
  judge: Judge,
  notify: Notify,
  // biome-ignore lint/suspicious/noThenProperty: a list of steps, never a function
  if: z.strictObject({ id, if: cel, then: steps, else: steps.default([]) }),
  each: z.strictObject({
    id,
    each: cel.describe("The list. Its steps read `item` and `index`."),
    max: z.int().min(1).max(MAX_LOOP_TURNS).describe("A longer list fails the run before the first turn."),
    steps,
  }),
};

export const TRIGGER_KINDS = {
  schedule: z.strictObject({
    cron: z.string().max(100).describe("Minute, hour, day, month, weekday."),
    timeZone: z.string().max(100).describe("Such as Europe/London."),
  }),
  change: z.strictObject({
    uri: prose(MAX_URL_CHARS).min(1).describe("One of Countersign's resources. A final * stands for any text."),
  }),
  webhook: z.strictObject({}),
  poll: z.strictObject({
    run: command,
    with: fields.default({}).describe("May read `cursor`."),
    everySeconds: z
      .int()
      .min(MIN_POLL_SECONDS)
      .max(7 * 86_400),
    start: z.union([z.string().max(1_000), z.number()]).describe("The first cursor."),
    items: cel.describe("The new records, from `result`. With none, there is no run."),
    cursor: cel.describe(
      "The next cursor, from `result`, `items` and `cursor`. It is worked out only when there are items.",
    ),
  }),
};

const Trigger = z.union([
  z.literal("manual"),
  z.strictObject({ schedule: TRIGGER_KINDS.schedule }),
  z.strictObject({ change: TRIGGER_KINDS.change }),
  z.strictObject({ webhook: TRIGGER_KINDS.webhook }),
  z.strictObject({ poll: TRIGGER_KINDS.poll }),
]);
export type Trigger = z.infer<typeof Trigger>;

/** Expressions read `steps`, `trigger` and `run` (`id`, `now`, `today`, `quarter`, `lastQuarter`). */
export const Definition = z.strictObject({
  name: motionName,
  title: label,
  description: prose(2_000).default(""),
  trigger: Trigger,
  steps,
  output: value.default(null),
});
export type Definition = z.infer<typeof Definition>;

/** Every step, at any depth, in the order written. */
export function allSteps(list: Step[]): Step[] {
  return list.flatMap((step) => [
    step,
    ...allSteps("if" in step ? [...step.then, ...step.else] : "each" in step ? step.steps : []),
  ]);
}

/** Every command that a definition can run. */
export function commandsIn({ trigger, steps }: Definition): string[] {
  const polled = typeof trigger === "object" && "poll" in trigger ? [trigger.poll.run] : [];
  return [...new Set([...polled, ...allSteps(steps).flatMap((step) => ("run" in step ? step.run : []))])];
}
