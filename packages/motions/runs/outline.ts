import type { OutlineStep, RunState, StepView } from "#api";
import { type EachStep, type IfStep, STEP_KINDS, type Step } from "../definition.ts";

export interface RunRecord {
  state: RunState;
  steps: StepView[];
  /** Where a failed run stopped. A step whose expression failed never began, so `steps` lacks it. */
  failure: { path: string; note: string | null } | undefined;
}

type Status = Pick<OutlineStep, "state" | "note">;

interface Place {
  prefix: string;
  depth: number;
  /** Leaves out the steps that did not run, so that a long loop does not repeat them for each item. */
  isBrief: boolean;
  /** Why no step here can run. */
  barred?: string | undefined;
}

const KINDS = Object.keys(STEP_KINDS) as OutlineStep["kind"][];
const NO_RECORD = { command: null, approvalId: null, tokens: null, at: null };

/** Walks a definition in the order of execution, beside what a run recorded. */
class Outliner {
  readonly #records: Map<string, StepView>;
  /** The paths that have a record or the failure at or below them. For a loop, the turns that do. */
  readonly #reached = new Map<string, Set<number>>();
  /** The records, and the failure, that the walk has not come to yet. While there is one, the run got further. */
  readonly #ahead: Set<string>;

  constructor(private readonly run: RunRecord) {
    this.#records = new Map(run.steps.map((step) => [step.path, step]));
    this.#ahead = new Set([...this.#records.keys(), ...(run.failure ? [run.failure.path] : [])]);
    for (const path of this.#ahead) {
      for (const { index, 1: id = "", 2: turn } of path.matchAll(/(\w+)(?:\[(\d+)\])?/g)) {
        const above = path.slice(0, index + id.length);
        const turns = this.#reached.get(above) ?? new Set();
        this.#reached.set(above, turn ? turns.add(Number(turn)) : turns);
      }
    }
  }

  list(steps: Step[], place: Place): OutlineStep[] {
    return steps.flatMap((step) => {
      const path = place.prefix + step.id;
      if (place.isBrief && !this.#reached.has(path)) return [];
      this.#ahead.delete(path);
      const known = { ...NO_RECORD, path, kind: KINDS.find((kind) => kind in step) ?? "run", depth: place.depth };
      if (!("if" in step || "each" in step)) {
        const command = "run" in step ? step.run : null;
        return { ...known, command, ...(this.#records.get(path) ?? this.#unrecorded(path, place)) };
      }
      const wasPassed = this.#gotFurther && !this.#reached.has(path);
      const barred = place.barred ?? (wasPassed ? "The run passed it by." : undefined);
      const within = { ...place, depth: place.depth + 1, barred };
      const { inner, note } = "if" in step ? this.#branches(step, path, within) : this.#turns(step, path, within);
      return [{ ...known, ...this.#ofContainer(path, place, inner, note) }, ...inner];
    });
  }

  get #gotFurther(): boolean {
    return this.#ahead.size > 0 || this.run.state === "done";
  }

  get #isUnderWay(): boolean {
    return !["done", "failed", "cancelled"].includes(this.run.state) && !this.#endedUnknown;
  }

  /** A lost call that has a request goes on once a reviewer resolves it. Any other ends its run. */
  get #endedUnknown(): boolean {
    return this.run.state === "unknown" && !this.run.steps.at(-1)?.approvalId;
  }

  #unrecorded(path: string, { barred }: Place): Status {
    const { failure } = this.run;
    if (failure?.path === path) return { state: "failed", note: failure.note };
    return { state: !barred && this.#isUnderWay ? "pending" : "not_run", note: barred ?? null };
  }

  #ofContainer(path: string, place: Place, inner: OutlineStep[], note: string | null): Status {
    const { state, failure } = this.run;
    if (place.barred || failure?.path === path) return this.#unrecorded(path, place);
    if (this.#gotFurther) return { state: "done", note: note ?? "None of its steps had to run." };
    if (!this.#reached.has(path)) return this.#unrecorded(path, place);
    const stop = inner.findLast((step) => ["failed", "waiting", "unknown"].includes(step.state));
    return { state: stop?.state ?? (state === "queued" ? "running" : state), note };
  }

  #branches(step: IfStep, path: string, place: Place): { inner: OutlineStep[]; note: string | null } {
    const prefix = `${path}.`;
    const taken = [step.then, step.else].find((branch) => branch.some(({ id }) => this.#reached.has(prefix + id)));
    const inner = [step.then, step.else].flatMap((branch) => {
      const barred = taken && branch !== taken ? "The other branch was taken." : place.barred;
      return this.list(branch, { ...place, prefix, barred });
    });
    return { inner, note: taken ? `Its condition was ${taken === step.then}.` : null };
  }

  #turns({ steps }: EachStep, path: string, place: Place): { inner: OutlineStep[]; note: string | null } {
    const turns = [...(this.#reached.get(path) ?? [])].sort((a, b) => a - b);
    if (turns.length === 0) return { inner: this.list(steps, { ...place, prefix: `${path}[].` }), note: null };
    const inner = turns.flatMap((turn) =>
      this.list(steps, { ...place, prefix: `${path}[${turn}].`, isBrief: place.isBrief || turn !== turns.at(-1) }),
    );
    return { inner, note: `Its steps began for ${turns.length} ${turns.length === 1 ? "item" : "items"}.` };
  }
}

/** Every step of a run, as it stands. `if` and `each` keep no record, so their states follow from the steps around them. */
export const outlineOf = (steps: Step[], run: RunRecord): OutlineStep[] =>
  new Outliner(run).list(steps, { prefix: "", depth: 0, isBrief: false });
