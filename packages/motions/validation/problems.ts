import type { MotionProblem } from "#api";
import { oneLine } from "#core";

export const FORMAT_URI = "motions://format";

export type Path = PropertyKey[];

export const SHOW_FORMAT = `countersign run read_resource --uri ${FORMAT_URI}`;

const MAX_PROBLEMS = 30;

/** The problems found in one motion's source text. */
export class Problems {
  readonly all: MotionProblem[] = [];
  lineOf: (path: Path) => number | undefined = () => undefined;

  add(rule: string, path: Path, message: string, suggestion = SHOW_FORMAT, line = this.lineOf(path)): void {
    const spelt = path
      .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
      .join("")
      .replace(/^\./, "");
    const problem = {
      rule,
      path: oneLine(spelt).slice(0, 300),
      line,
      message: oneLine(message).slice(0, 1_000),
      suggestion,
    };
    const isKnown = this.all.some((one) => one.path === problem.path && one.message === problem.message);
    if (!isKnown && this.all.length < MAX_PROBLEMS) this.all.push(problem);
  }
}
