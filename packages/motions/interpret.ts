import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "#core";
import { type Bindings, bind, expressionOf, expressionsIn, fill, withinTimeLimit } from "#policy";
import type { Definition, EachStep, JoinStep, JudgeStep, RunStep, Step } from "./definition.ts";
import { join, type Keyed } from "./join.ts";

/** The output of a step that was not run, as in a preview. Whatever reads it is not run either. */
export const UNKNOWN: unique symbol = Symbol("unknown");

/** Runs steps and remembers their outputs. A path names one step of one run, and is the same on every replay. */
export interface Runtime {
  command(path: string, step: RunStep, input: Json): Promise<unknown>;
  judge(path: string, step: JudgeStep, input: unknown): Promise<unknown>;
  computed(path: string, step: Step, input: unknown, work: () => Promise<unknown>): Promise<unknown>;
}

export class StepFailure extends Error {
  constructor(
    readonly path: string,
    message: string,
  ) {
    super(message);
  }
}

const ITEMS_A_TURN = 250;
const EVALUATION_MS = 2_000;

/** The expressions that a step itself holds, without those of the steps inside it. */
function sourcesOf(step: Step): string[] {
  const within = (value: unknown): string[] => expressionsIn(value).map(({ source }) => source);
  if ("run" in step) return within(step.with);
  if ("filter" in step) return [step.filter, step.where];
  if ("map" in step) return [step.map, ...within(step.to)];
  if ("judge" in step) return within(step.judge.input);
  if ("if" in step) return [step.if];
  if ("each" in step) return [step.each];
  const { left, right, on, identity } = step.join;
  return [left, right, ...(typeof on === "string" ? [on] : [on.left, on.right]), ...(identity ? [identity] : [])];
}

/** What the expressions at one place can read. */
class Scope {
  constructor(
    private readonly variables: Bindings,
    /** Each is converted for CEL when it is first read. */
    private readonly outputs = new Map<string, { value: unknown; bound?: Bindings[string] }>(),
  ) {}

  inner(variables: Json = {}): Scope {
    return new Scope({ ...this.variables, ...bind(variables) }, new Map(this.outputs));
  }

  set(id: string, value: unknown): void {
    this.outputs.set(id, { value });
  }

  /** The bindings for these expressions. Undefined if they read an output or a trigger that is not known. */
  bindingsFor(sources: string[]): Bindings | undefined {
    const all = sources.flatMap((source) => expressionOf(source).paths);
    if (!this.variables.trigger && all.some(([root]) => root === "trigger")) return undefined;
    const paths = all.filter(([root]) => root === "steps");
    const steps = new Map<string, Bindings[string]>();
    for (const [id, output] of this.outputs) {
      if (!paths.some(([, read = id]) => read === id)) continue;
      if (output.value === UNKNOWN) return undefined;
      output.bound ??= bind({ value: output.value }).value as Bindings[string];
      steps.set(id, output.bound);
    }
    return { ...this.variables, steps };
  }
}

function evaluating<T>(path: string, work: () => T): T {
  try {
    return withinTimeLimit(work, EVALUATION_MS);
  } catch (error) {
    throw new StepFailure(path, `An expression failed: ${(error as Error).message}.`);
  }
}

function truthOf(source: string, bindings: Bindings): boolean {
  const result = expressionOf(source).unguarded(bindings);
  if (typeof result !== "boolean") throw new Error("it gives neither true nor false");
  return result;
}

function listOf(path: string, source: string, bindings: Bindings): unknown[] {
  const list = evaluating(path, () => expressionOf(source).unguarded(bindings));
  if (!Array.isArray(list)) throw new StepFailure(path, `This gives no list: ${source}`);
  return list;
}

/** Yields to the event loop between batches, so that a long list does not block the replica. */
async function forItems<T>(
  path: string,
  list: unknown[],
  bindings: Bindings,
  work: (bindings: Bindings, item: unknown) => T,
): Promise<T[]> {
  const results: T[] = [];
  while (results.length < list.length) {
    const batch = list.slice(results.length, results.length + ITEMS_A_TURN);
    const done = results.length;
    results.push(
      ...evaluating(path, () =>
        batch.map((item, at) => work({ ...bindings, ...bind({ item, index: done + at }) }, item)),
      ),
    );
    await nextTurn();
  }
  return results;
}

async function joined(
  path: string,
  { join: { left, right, on, identity, expect } }: JoinStep,
  bindings: Bindings,
): Promise<unknown> {
  // A record that lacks its key is reported as unmatched, and does not end the run.
  const lacking = (source: string | undefined, item: Bindings): { value: unknown; missing?: string } => {
    try {
      return { value: source ? expressionOf(source).unguarded(item) : null };
    } catch (error) {
      const { message } = error as Error;
      if (/field not found/.test(message)) return { value: null, missing: message };
      if (/null/.test(message)) return { value: null };
      throw error;
    }
  };
  const sideOf = (list: string, key: string) =>
    forItems(path, listOf(path, list, bindings), bindings, (item, record) => ({
      record,
      key: lacking(key, item),
      identity: lacking(identity, item),
    }));
  /** A field that no record has is probably misspelt, and would otherwise look like a join in which nothing matches. */
  const requireSome = (all: { missing?: string }[], what: string): void => {
    if (all.length > 0 && all.every(({ missing }) => missing))
      throw new StepFailure(path, `No record has ${what}: ${all[0]?.missing}. If it is optional, test it with has().`);
  };
  const keys = typeof on === "string" ? { left: on, right: on } : on;
  const sides = { left: await sideOf(left, keys.left), right: await sideOf(right, keys.right) };
  const keyed = (side: keyof typeof sides): Keyed[] => {
    requireSome(
      sides[side].map(({ key }) => key),
      `the key on the ${side}`,
    );
    return sides[side].map(({ record, key, identity }) => ({ record, key: key.value, identity: identity.value }));
  };
  // The identity may exist on only one side, so it is not required when either side is empty.
  if (sides.left.length > 0 && sides.right.length > 0)
    requireSome(
      [...sides.left, ...sides.right].map((one) => one.identity),
      "the identity",
    );
  return join(keyed("left"), keyed("right"), expect);
}

class Interpreter {
  constructor(private readonly runtime: Runtime) {}

  /** Gives the last step's output. */
  async all(steps: Step[], prefix: string, scope: Scope): Promise<unknown> {
    let output: unknown = null;
    for (const step of steps) {
      const bindings = scope.bindingsFor(sourcesOf(step));
      output = bindings ? await this.#one(step, prefix + step.id, scope, bindings) : UNKNOWN;
      scope.set(step.id, output);
    }
    return output;
  }

  #one(step: Step, path: string, scope: Scope, bindings: Bindings): Promise<unknown> {
    const { runtime } = this;
    if ("run" in step) return runtime.command(path, step, evaluating(path, () => fill(step.with, bindings)) as Json);
    if ("judge" in step)
      return runtime.judge(
        path,
        step,
        evaluating(path, () => fill(step.judge.input, bindings)),
      );
    if ("each" in step) return this.#loop(step, path, scope, listOf(path, step.each, bindings));
    if ("if" in step)
      return this.all(
        evaluating(path, () => truthOf(step.if, bindings)) ? step.then : step.else,
        `${path}.`,
        scope.inner(),
      );
    return runtime.computed(path, step, null, async () => {
      if ("join" in step) return joined(path, step, bindings);
      if ("map" in step)
        return forItems(path, listOf(path, step.map, bindings), bindings, (item) => fill(step.to, item));
      const list = listOf(path, step.filter, bindings);
      const keep = await forItems(path, list, bindings, (item) => truthOf(step.where, item));
      return list.filter((_, index) => keep[index]);
    });
  }

  async #loop({ max, steps }: EachStep, path: string, scope: Scope, list: unknown[]): Promise<unknown> {
    if (list.length > max)
      throw new StepFailure(path, `The list has ${list.length} items, and the loop allows ${max}. None was handled.`);
    const outputs: unknown[] = [];
    for (const [index, item] of list.entries()) {
      outputs.push(await this.all(steps, `${path}[${index}].`, scope.inner({ item, index })));
      await nextTurn();
    }
    return outputs.includes(UNKNOWN) ? UNKNOWN : outputs;
  }
}

/** Runs a definition. Data reaches only the inputs of commands, and never chooses which command a step runs. */
export async function interpret(
  { steps, output }: Definition,
  given: { trigger: unknown; run: object },
  runtime: Runtime,
): Promise<unknown> {
  const scope = new Scope(bind(given.trigger === UNKNOWN ? { run: given.run } : given));
  await new Interpreter(runtime).all(steps, "", scope);
  const bindings = scope.bindingsFor(expressionsIn(output).map(({ source }) => source));
  return bindings ? evaluating("output", () => fill(output, bindings)) : UNKNOWN;
}
