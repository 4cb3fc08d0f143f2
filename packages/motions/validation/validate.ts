import type { MotionProblem } from "#api";
import type { Principal } from "#core";
import type { MotionContext } from "../context.ts";
import type { Definition } from "../definition.ts";
import { Inspection } from "./inspect.ts";
import { parseMotion } from "./parse.ts";
import { type Preview, preview } from "./preview.ts";
import { Problems } from "./problems.ts";

export interface Validation {
  definition?: Definition | undefined;
  problems: MotionProblem[];
  previews: Preview[];
}

/** Checks a motion against what this member may use. Only one with no problem can be committed. */
export async function validateMotion(context: MotionContext, by: Principal, source: string): Promise<Validation> {
  const problems = new Problems();
  const definition = parseMotion(source, problems);
  if (definition) await new Inspection(context, by, definition, problems).run();
  const previews = definition && problems.all.length === 0 ? await preview(context, by, definition, problems) : [];
  return { definition, problems: problems.all, previews };
}
