import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "#core";
import { bare, expressionsIn, type Filling, fill, hold, outlinesOf, templateOf, type Variables } from "#policy";
import { TaskFailed } from "#threads";
import type { Definition, EachStep, JoinStep, JudgeStep, NotifyStep, RunStep, Step } from "./definition.ts";
import { join, type Keyed } from "./join.ts";

/** The output of a step that was not run, as in a preview. Whatever reads it is not run either. */
export const UNKNOWN: unique symbol = Symbol("unknown");

/** Runs steps and remembers their outputs. A path names one step of one run, and is the same on every replay. */
export interface Runtime {
  command(path: string, step: RunStep, input: Json): Promise<unknown>;
  judge(path: string, step: JudgeStep, input: unknown): Promise<unknown>;
  notify(path: string, step: NotifyStep, input: Json): Promise<unknown>;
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

const ITEMS_A_TASK = 250;
const EVALUATION_MS = 2_000;

/** The expressions that a step itself holds, without those of the steps inside it. */
export function sourcesOf(step: Step): string[] {
  const within = (value: unknown): string[] => expressionsIn(value).map(({ source }) => source);
  if ("run" in step) return within(step.with);
  if ("filter" in step) return [step.filter, step.where];
  if ("map" in step) return [step.map, ...within(step.to)];
  if ("judge" in step) return within(step.judge.input);
  if ("notify" in step) return within([step.notify.to, step.notify.message]);
  if ("if" in step) return [step.if];
  if ("each" in step) return [step.each];
  const { left, right, on, identity } = step.join;
  return [left, right, ...(typeof on === "string" ? [on] : [on.left, on.right]), ...(identity ? [identity] : [])];
}

/** What some expressions read. */
interface Bindings {
  tenantId: string;
  variables: Variables;
}

/** What the expressions at one place can read. */
class Scope {
  constructor(
    private readonly tenantId: string,
    private readonly variables: Variables,
  ) {}

  inner(variables: Json = {}): Scope {
    return new Scope(this.tenantId, { ...this.variables, ...hold(variables) });
  }

  set(id: string, value: unknown): void {
    this.variables[`steps.${id}`] = { value };
  }

  /** The bindings for these expressions. Undefined if they read an output or a trigger that is not known. */
  async bindingsFor(sources: string[]): Promise<Bindings | undefined> {
    const { tenantId } = this;
    const paths = (await outlinesOf(tenantId, sources.map(bare))).flatMap((outline) => outline.paths);
    const names = new Set(paths.flatMap(([root = "", id]) => (root === "steps" && id ? `steps.${id}` : root)));
    const read = Object.entries(this.variables).filter(
      ([name]) => names.has(name) || names.has(name.replace(/\..*/, "")),
    );
    return read.some(([, { value }]) => value === UNKNOWN)
      ? undefined
      : { tenantId, variables: Object.fromEntries(read) };
  }
}

const failure = (path: string, why: string): StepFailure => new StepFailure(path, `An expression failed: ${why}.`);

function evaluate(
  path: string,
  template: unknown,
  { tenantId, variables }: Bindings,
  more?: Partial<Filling>,
): Promise<unknown> {
  return fill(tenantId, { template, limitMs: EVALUATION_MS, ...more }, variables).catch((error: unknown) => {
    throw error instanceof TaskFailed ? failure(path, error.message) : error;
  });
}

function truthOf(path: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw failure(path, "it gives neither true nor false");
  return value;
}

async function listOf(path: string, source: string, bindings: Bindings): Promise<unknown[]> {
  const list = await evaluate(path, templateOf(source), bindings);
  if (!Array.isArray(list)) throw new StepFailure(path, `This gives no list: ${source}`);
  return list;
}

/** Fills a template for each item, in batches, so that a long list does not keep a thread from others. */
async function forItems(
  path: string,
  list: unknown[],
  template: unknown,
  bindings: Bindings,
  keepsErrors = false,
): Promise<unknown[]> {
  const results: unknown[] = [];
  for (let from = 0; from < list.length; from += ITEMS_A_TASK) {
    const each = { items: list.slice(from, from + ITEMS_A_TASK), from };
    results.push(...((await evaluate(path, template, bindings, { each, keepsErrors })) as unknown[]));
  }
  return results;
}

type Tried = { value?: unknown; error?: string } | null;

async function joined(
  path: string,
  { join: { left, right, on, identity, expect } }: JoinStep,
  bindings: Bindings,
): Promise<unknown> {
  // A record that lacks its key is reported as unmatched, and does not end the run.
  const lacking = (tried: Tried | undefined): { value: unknown; missing?: string } => {
    const { value = null, error } = tried ?? {};
    if (error === undefined) return { value };
    if (/field not found/.test(error)) return { value, missing: error };
    if (/null/.test(error)) return { value };
    throw failure(path, error);
  };
  const sideOf = async (source: string, key: string) => {
    const list = await listOf(path, source, bindings);
    const template = [templateOf(key), identity ? templateOf(identity) : null];
    const tried = (await forItems(path, list, template, bindings, true)) as Tried[][];
    return tried.map((both, at) => ({ record: list[at], key: lacking(both[0]), identity: lacking(both[1]) }));
  };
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
      const bindings = await scope.bindingsFor(sourcesOf(step));
      output = bindings ? await this.#one(step, prefix + step.id, scope, bindings) : UNKNOWN;
      scope.set(step.id, output);
    }
    return output;
  }

  async #one(step: Step, path: string, scope: Scope, bindings: Bindings): Promise<unknown> {
    const { runtime } = this;
    if ("run" in step) return runtime.command(path, step, (await evaluate(path, step.with, bindings)) as Json);
    if ("judge" in step) return runtime.judge(path, step, await evaluate(path, step.judge.input, bindings));
    if ("notify" in step) {
      const { to, message } = step.notify;
      return runtime.notify(path, step, (await evaluate(path, { to, message }, bindings)) as Json);
    }
    if ("each" in step) return this.#loop(step, path, scope, await listOf(path, step.each, bindings));
    if ("if" in step) {
      const holds = truthOf(path, await evaluate(path, templateOf(step.if), bindings));
      return this.all(holds ? step.then : step.else, `${path}.`, scope.inner());
    }
    return runtime.computed(path, step, null, async () => {
      if ("join" in step) return joined(path, step, bindings);
      if ("map" in step) return forItems(path, await listOf(path, step.map, bindings), step.to, bindings);
      const list = await listOf(path, step.filter, bindings);
      const keep = await forItems(path, list, templateOf(step.where), bindings);
      return list.filter((_, index) => truthOf(path, keep[index]));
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
  tenantId: string,
  { steps, output }: Definition,
  given: { trigger: unknown; run: object },
  runtime: Runtime,
): Promise<unknown> {
  const scope = new Scope(tenantId, hold(given));
  await new Interpreter(runtime).all(steps, "", scope);
  const bindings = await scope.bindingsFor(expressionsIn(output).map(({ source }) => source));
  return bindings ? evaluate("output", output, bindings) : UNKNOWN;
}
