import { isRecord } from "#core";
import { bare, expressionsIn, HOP, outlinesOf, parseJsonText, type Route, type Routes } from "#policy";
import { allSteps, type Definition, type Step } from "../definition.ts";
import { sourcesOf } from "../interpret.ts";
import type { Path, Problems } from "./problems.ts";

/** The values that the preview saw, by variable. A step's are under `steps.ID`. */
export type Samples = Map<string, unknown[]>;

const FIELDS_SHOWN = 20;

function parsed(text: unknown): unknown[] {
  try {
    return typeof text === "string" ? [parseJsonText(text)] : [];
  } catch {
    return [];
  }
}

function across(values: unknown[], hop: string): unknown[] {
  if (hop === HOP.item) return values.filter(Array.isArray).flat();
  if (hop === HOP.parsed) return values.flatMap(parsed);
  return values.flatMap((value) => (isRecord(value) && Object.hasOwn(value, hop) ? [value[hop]] : []));
}

function whatIs(values: unknown[]): string {
  const fields = [...new Set(values.filter(isRecord).flatMap(Object.keys))].slice(0, FIELDS_SHOWN);
  if (values.some(isRecord)) return `It has ${fields.join(", ") || "no field"}. If it is optional, test it with has().`;
  if (typeof values[0] === "string") return "It is text. If that holds JSON, read it with parseJson().";
  return Array.isArray(values[0]) ? "It is a list." : `It is a ${typeof values[0]}.`;
}

const sourcesIn = (value: unknown): string[] => expressionsIn(value).map(({ source }) => source);

/** Holds every path against the preview's data, also in the steps that the preview could not run or did not reach. */
class SampleCheck {
  readonly #tested: Set<string>;

  constructor(
    private readonly routes: Map<string, Routes | undefined>,
    private readonly problems: Problems,
  ) {
    this.#tested = new Set([...routes.values()].flatMap((one) => one?.tested ?? []));
  }

  /** Checks expressions. Gives the values of the last, if it is a plain path. */
  read(sources: string[], at: Path, samples: Samples): unknown[] {
    let values: unknown[] = [];
    for (const source of sources) {
      const { all = [], whole } = this.routes.get(source) ?? {};
      for (const route of all) this.#follow(route, at, samples);
      values = whole ? this.#follow(whole, at, samples) : [];
    }
    return values;
  }

  steps(steps: Step[], at: Path, samples: Samples): void {
    for (const [index, step] of steps.entries()) {
      const here = [...at, index];
      const listed = (source: string): unknown[] => this.read([source], here, samples);
      const over = (lists: unknown[]): Samples => new Map(samples).set("item", across(lists, HOP.item));
      if ("filter" in step) {
        const lists = listed(step.filter);
        this.read([step.where], here, over(lists));
        // What the filter drops today still shows which fields its items have.
        if (lists.length > 0) samples.set(`steps.${step.id}`, lists);
      } else if ("map" in step) this.read(sourcesIn(step.to), here, over(listed(step.map)));
      else if ("each" in step) this.steps(step.steps, [...here, "steps"], over(listed(step.each)));
      else if ("join" in step) {
        const { on } = step.join;
        for (const side of ["left", "right"] as const)
          this.read([typeof on === "string" ? on : on[side]], here, over(listed(step.join[side])));
      } else this.read(sourcesOf(step), here, samples);
      if ("if" in step) for (const key of ["then", "else"] as const) this.steps(step[key], [...here, key], samples);
    }
  }

  #follow(route: Route, at: Path, samples: Samples): unknown[] {
    const start = route[0] === "steps" || route[0] === "trigger" ? 2 : 1;
    let name = route.slice(0, start).join(".");
    let values = samples.get(name) ?? [];
    for (const hop of route.slice(start)) {
      const present = values.filter((value) => value !== null);
      const isField = hop !== HOP.item && hop !== HOP.parsed;
      values = across(present, hop);
      if (isField && present.length > 0 && values.length === 0 && !this.#tested.has(hop))
        this.problems.add("preview", at, `On a sample of the data, ${name} has no ${hop}. ${whatIs(present)}`);
      name = hop === HOP.parsed ? `parseJson(${name})` : isField ? `${name}.${hop}` : name + hop;
    }
    return values;
  }
}

export async function checkAgainstSamples(
  tenantId: string,
  { trigger, steps, output }: Definition,
  samples: Samples,
  problems: Problems,
): Promise<void> {
  const poll = typeof trigger === "object" && "poll" in trigger ? trigger.poll : undefined;
  const sources = [
    ...allSteps(steps).flatMap(sourcesOf),
    ...sourcesIn(output),
    ...(poll ? [poll.items, poll.cursor] : []),
  ];
  const outlines = await outlinesOf(tenantId, sources.map(bare));
  const check = new SampleCheck(new Map(sources.map((source, at) => [source, outlines[at]?.routes])), problems);
  if (poll) {
    const items = check.read([poll.items], ["trigger", "poll", "items"], samples);
    check.read([poll.cursor], ["trigger", "poll", "cursor"], samples.set("items", items).set("trigger.items", items));
  }
  check.steps(steps, ["steps"], samples);
  check.read(sourcesIn(output), ["output"], samples);
}
