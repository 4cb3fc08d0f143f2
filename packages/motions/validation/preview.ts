import { UpstreamError } from "#catalog";
import { type Json, MAX_CHECK_MS, MAX_PREVIEW_READS, type Principal, Refusal } from "#core";
import { outputOf } from "#invoke";
import { fill, hold } from "#policy";
import { TaskFailed } from "#threads";
import { runFactsOf } from "../clock.ts";
import type { MotionContext } from "../context.ts";
import type { Definition, Step } from "../definition.ts";
import { interpret, type Runtime, StepFailure, UNKNOWN } from "../interpret.ts";
import type { Path, Problems } from "./problems.ts";
import { checkAgainstSamples, type Samples } from "./samples.ts";

export interface Preview {
  path: string;
  output: unknown;
}

const SAMPLE_ROWS = 200;
const SHOWN = { rows: 3, chars: 300, steps: 30 };

function cut(value: unknown, rows: number, chars = Infinity): unknown {
  if (typeof value === "string") return value.length > chars ? `${value.slice(0, chars).toWellFormed()}…` : value;
  if (Array.isArray(value)) return value.slice(0, rows).map((item) => cut(item, rows, chars));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cut(item, rows, chars)]));
}

/** Where each step is written, by id. */
function placesOf(steps: Step[], at: Path): [string, Path][] {
  return steps.flatMap((step, index): [string, Path][] => {
    const here = [...at, index];
    return [
      [step.id, here],
      ...("each" in step ? placesOf(step.steps, [...here, "steps"]) : []),
      ...("if" in step ? (["then", "else"] as const).flatMap((key) => placesOf(step[key], [...here, key])) : []),
    ];
  });
}

/** Errors that are the definition's fault. Others, such as an index into an empty list, may be the sample's. */
const IS_FAULT =
  /field not found|no matching overload|gives no list|neither true nor false|JSON cannot hold|is not JSON/;

const POLL = "trigger.poll";

const idIn = (path: string): string => path.slice(path.lastIndexOf(".") + 1);

/** Runs the reads on one page each, and the steps that follow from those. It runs no write and calls no model. */
export async function preview(
  { commands }: MotionContext,
  by: Principal,
  definition: Definition,
  problems: Problems,
): Promise<Preview[]> {
  const { catalog, invoker } = commands();
  const previews: Preview[] = [];
  const samples: Samples = new Map();
  const show = (path: string, output: unknown): void => {
    if (previews.length < SHOWN.steps) previews.push({ path, output: cut(output, SHOWN.rows, SHOWN.chars) });
  };
  const shown = (path: string, output: unknown): unknown => {
    const variable = path === POLL ? "result" : `steps.${idIn(path)}`;
    samples.set(variable, [...(samples.get(variable) ?? []), output]);
    show(path, output);
    return output;
  };
  const places = new Map(placesOf(definition.steps, ["steps"]));
  const placeOf = (path: string): Path => (path === POLL ? path.split(".") : (places.get(idIn(path)) ?? [path]));
  let reads = 0;
  const runtime: Runtime = {
    judge: async () => UNKNOWN,
    notify: async () => UNKNOWN,
    computed: async (path, _step, _input, work) => shown(path, await work()),
    async command(path, { run: name }, input) {
      if (reads++ >= MAX_PREVIEW_READS) return UNKNOWN;
      try {
        const { needsApproval } = await invoker.dryRun(by, name, input);
        if (needsApproval || (await catalog.command(by, name))?.effect !== "read") return UNKNOWN;
        return shown(path, cut(outputOf(await invoker.invoke(by, name, input, { effect: "read" })), SAMPLE_ROWS));
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof UpstreamError)) throw error;
        problems.add("preview", placeOf(path), error.message, `countersign describe ${name}`);
        return UNKNOWN;
      }
    },
  };
  const now = new Date();
  const trigger =
    typeof definition.trigger === "object" && "schedule" in definition.trigger ? { time: now.toISOString() } : UNKNOWN;
  const run = runFactsOf(definition, "preview", now);
  if (typeof definition.trigger === "object" && "poll" in definition.trigger) {
    const { poll } = definition.trigger;
    try {
      const known = hold({ cursor: poll.start, run });
      const input = (await fill(by.tenantId, { template: poll.with, limitMs: MAX_CHECK_MS }, known)) as Json;
      await runtime.command(POLL, { id: "poll", run: poll.run, with: poll.with, all: false }, input);
    } catch (error) {
      if (!(error instanceof TaskFailed)) throw error;
      problems.add("preview", [...placeOf(POLL), "with"], `With the first cursor: ${error.message}.`);
    }
  }
  try {
    const output = await interpret(by.tenantId, definition, { trigger, run }, runtime);
    if (output !== UNKNOWN && output !== null) show("output", output);
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    if (IS_FAULT.test(error.message))
      problems.add("preview", placeOf(error.path), `On a sample of the data: ${error.message}`);
  }
  if (problems.all.length === 0) await checkAgainstSamples(by.tenantId, definition, samples, problems);
  return previews;
}
