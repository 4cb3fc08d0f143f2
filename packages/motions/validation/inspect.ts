import { MAX_MOTION_STEPS, MAX_RUN_STEPS, type Principal, Refusal } from "#core";
import { faultsAgainst } from "#invoke";
import { bare, expressionsIn, type Outline, outlinesOf } from "#policy";
import { scheduleProblem } from "../clock.ts";
import type { MotionContext } from "../context.ts";
import { allSteps, type Definition, type Step, type Trigger } from "../definition.ts";
import { sourcesOf } from "../interpret.ts";
import { checkCall } from "./calls.ts";
import type { Path, Problems } from "./problems.ts";
import {
  checkFieldsRead,
  checkOnlyFields,
  checkOutputPath,
  ITEM,
  type Lineage,
  merged,
  type Place,
  within,
} from "./reads.ts";
import { checkRecipients } from "./recipients.ts";

const NONE: Lineage = { sources: [], made: [] };
const RUN_FIELDS = ["id", "now", "today", "quarter", "lastQuarter"];
const TRIGGER_FIELDS: Record<string, string[]> = {
  schedule: ["time"],
  change: ["uri", "type"],
  webhook: ["body"],
  poll: ["items"],
};
const PLAIN_PATH = /^[\s=]*[\w.]+\s*$/;
const JOIN_FIELDS = ["matched", "unmatchedLeft", "unmatchedRight", "ambiguous", "key", "left", "right"];

/** What can be read at one place, by variable, and for `steps` by id. */
interface Scope {
  variables: Record<string, Lineage>;
  steps: Map<string, Lineage>;
}

const withItem = ({ variables, steps }: Scope, list: Lineage): Scope => ({
  variables: { ...variables, item: { ...list, direct: within(list.direct, [ITEM]) }, index: NONE },
  steps: new Map(steps),
});

const keysIn = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, item]) => [key, ...keysIn(item)])
    : [];

const mostSteps = (steps: Step[]): number =>
  steps.reduce(
    (sum, step) =>
      sum +
      ("each" in step
        ? step.max * Math.max(1, mostSteps(step.steps))
        : "if" in step
          ? Math.max(mostSteps(step.then), mostSteps(step.else))
          : 1),
    0,
  );

/** Checks a definition without running any of it. */
export class Inspection {
  readonly #outlines = new Map<string, Outline>();
  readonly #ids = new Set<string>();
  readonly #known: Record<string, string[]>;

  constructor(
    private readonly context: MotionContext,
    private readonly by: Principal,
    private readonly definition: Definition,
    private readonly problems: Problems,
  ) {
    const [kind = ""] = typeof definition.trigger === "object" ? Object.keys(definition.trigger) : [];
    this.#known = { run: RUN_FIELDS, trigger: [...(TRIGGER_FIELDS[kind] ?? []), "input"] };
  }

  async run(): Promise<void> {
    const { trigger, steps, output } = this.definition;
    if (allSteps(steps).length > MAX_MOTION_STEPS || mostSteps(steps) > MAX_RUN_STEPS) {
      return this.problems.add(
        "bounds",
        ["steps"],
        `A motion may have ${MAX_MOTION_STEPS} steps, and its loops' bounds may allow ${MAX_RUN_STEPS} in a run.`,
      );
    }
    await this.#parse();
    const scope: Scope = { variables: { run: NONE, trigger: await this.#trigger(trigger) }, steps: new Map() };
    await this.#steps(steps, ["steps"], scope);
    this.#value(output, ["output"], scope);
  }

  async #parse(): Promise<void> {
    const { trigger, steps, output } = this.definition;
    const poll = typeof trigger === "object" && "poll" in trigger ? trigger.poll : undefined;
    const sources = [
      ...allSteps(steps).flatMap(sourcesOf),
      ...expressionsIn([output, poll?.with]).map(({ source }) => source),
      ...(poll ? [poll.items, poll.cursor] : []),
    ];
    const outlines = await outlinesOf(this.by.tenantId, sources.map(bare));
    for (const [at, source] of sources.entries()) this.#outlines.set(source, outlines[at] as Outline);
  }

  async #trigger(trigger: Trigger): Promise<Lineage> {
    if (typeof trigger !== "object" || "webhook" in trigger) return NONE;
    const { context, by, problems } = this;
    if ("schedule" in trigger) {
      const problem = scheduleProblem(trigger.schedule);
      if (problem) problems.add("schedule", ["trigger", "schedule"], `${problem}.`);
      return NONE;
    }
    if ("change" in trigger) {
      if (!(await context.commands().catalog.announcesChanges(by, trigger.change.uri))) {
        const message =
          "Only Countersign's own documents and records tell of their changes, and * may only end a URI. Use a webhook or a poll for a service.";
        problems.add("change", ["trigger", "change", "uri"], message, "countersign run find_resources");
      }
      return NONE;
    }
    const at = ["trigger", "poll"];
    const source = await checkCall(context, by, trigger.poll, true, at, problems);
    const result = { sources: source ? [source] : [], made: [] };
    const reading = (more: Scope["variables"]): Scope => ({
      variables: { run: NONE, cursor: NONE, ...more },
      steps: new Map(),
    });
    this.#value(trigger.poll.with, [...at, "with"], reading({}));
    this.#expression(trigger.poll.items, [...at, "items"], reading({ result }));
    this.#expression(trigger.poll.cursor, [...at, "cursor"], reading({ result, items: result }));
    return result;
  }

  async #steps(steps: Step[], at: Path, scope: Scope): Promise<Lineage> {
    let last = NONE;
    for (const [index, step] of steps.entries()) {
      if (this.#ids.has(step.id))
        this.problems.add("unique-ids", [...at, index, "id"], `Another step has the id ${step.id}.`);
      this.#ids.add(step.id);
      last = await this.#step(step, [...at, index], scope);
      scope.steps.set(step.id, last);
    }
    return merged([last]);
  }

  async #step(step: Step, at: Path, scope: Scope): Promise<Lineage> {
    const read = (source: string, key: string, inner = scope): Lineage =>
      this.#expression(source, [...at, ...key.split(".")], inner);
    const readList = (source: string, key: string): Lineage =>
      this.#expression(source, [...at, ...key.split(".")], scope, true);
    if ("run" in step) {
      this.#value(step.with, [...at, "with"], scope);
      const source = await checkCall(this.context, this.by, step, step.all, at, this.problems);
      return { sources: source ? [source] : [], made: [], direct: source && { source, path: [] } };
    }
    if ("filter" in step) {
      const list = readList(step.filter, "filter");
      read(step.where, "where", withItem(scope, list));
      return list;
    }
    if ("map" in step)
      return merged([
        this.#value(step.to, [...at, "to"], withItem(scope, readList(step.map, "map"))),
        { sources: [], made: keysIn(step.to) },
      ]);
    if ("each" in step) return this.#steps(step.steps, [...at, "steps"], withItem(scope, readList(step.each, "each")));
    if ("if" in step) {
      read(step.if, "if");
      const branch = (key: "then" | "else"): Promise<Lineage> =>
        this.#steps(step[key], [...at, key], { ...scope, steps: new Map(scope.steps) });
      return merged([await branch("then"), await branch("else")]);
    }
    if ("judge" in step) {
      this.#value(step.judge.input, [...at, "judge", "input"], scope);
      await this.#schema(step.judge.schema, [...at, "judge", "schema"]);
      return NONE;
    }
    if ("notify" in step) {
      for (const key of ["to", "message"] as const) this.#value(step.notify[key], [...at, "notify", key], scope);
      await checkRecipients(this.context, this.by, step, [...at, "notify"], this.problems);
      return NONE;
    }
    const { on, identity } = step.join;
    const sides = (["left", "right"] as const).map((side) => {
      const list = readList(step.join[side], `join.${side}`);
      read(typeof on === "string" ? on : on[side], "join.on", withItem(scope, list));
      return list;
    });
    if (identity) read(identity, "join.identity", withItem(scope, merged(sides)));
    return merged([...sides, { sources: [], made: JOIN_FIELDS }]);
  }

  async #schema(schema: Record<string, unknown>, at: Path): Promise<void> {
    try {
      if (schema.type !== "object") throw new Refusal("invalid_input", "It must have type: object.");
      await faultsAgainst(this.by.tenantId, schema, {});
    } catch (error) {
      this.problems.add("judgement-schema", at, (error as Error).message);
    }
  }

  #value(value: unknown, at: Path, scope: Scope): Lineage {
    return merged(expressionsIn(value).map(({ source, path }) => this.#expression(source, [...at, ...path], scope)));
  }

  #expression(source: string, at: Path, { variables, steps }: Scope, isList = false): Lineage {
    const { problems } = this;
    const read: Lineage[] = [];
    const places: (Place | undefined)[] = [];
    try {
      const expression = this.#outlines.get(source) as Outline;
      if (expression.problem) throw new Error(expression.problem);
      for (const [root = "", field, ...rest] of expression.paths) {
        const known = Object.hasOwn(this.#known, root) ? this.#known[root] : undefined;
        if (root === "steps") {
          const step = field === undefined ? undefined : steps.get(field);
          if (!step)
            throw new Error(
              `steps.${field ?? "ID"} must be a step that comes earlier, here or further out: ${[...steps.keys()].join(", ") || "there is none"}`,
            );
          places.push(within(step.direct, rest));
          read.push(step, { sources: [], made: [field as string] });
        } else if (!Object.hasOwn(variables, root))
          throw new Error(`there is no ${root} here, only steps, ${Object.keys(variables).join(", ")}`);
        else if (field && known && !known.includes(field))
          throw new Error(`${root} has no ${field}, only ${known.join(", ")}`);
        else {
          read.push(variables[root] as Lineage);
          places.push(within(variables[root]?.direct, field === undefined ? [] : [field, ...rest]));
        }
      }
      for (const place of places.filter((one) => one !== undefined)) {
        checkOutputPath(place, at, problems);
        // A list is not checked itself, because its items may hold allowed fields.
        if (!isList) checkOnlyFields(place, at, problems);
      }
      checkFieldsRead(expression, merged(read), at, problems);
    } catch (error) {
      problems.add("expression", at, `${(error as Error).message}.`);
    }
    return { ...merged(read), direct: PLAIN_PATH.test(source) ? places[0] : undefined };
  }
}
