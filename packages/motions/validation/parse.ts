import { isNode, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { checkDepth, checkJson } from "#core";
import { Definition, STEP_KINDS, TRIGGER_KINDS } from "../definition.ts";
import type { Path, Problems } from "./problems.ts";

const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<PropertyKey, unknown> | null)?.[key], root);

/** A union would report why each kind does not fit. The key that the author wrote says which kind they meant. */
function report(schema: z.ZodType, value: unknown, at: Path, problems: Problems): void {
  const error = (issue: { input?: unknown }): string | undefined =>
    issue.input === undefined ? "is required" : undefined;
  for (const { code, path, message } of schema.safeParse(value, { error }).error?.issues ?? []) {
    const where = [...at, ...path];
    const isTrigger = where.join() === "trigger";
    if (code !== "invalid_union" || !(isTrigger || typeof where.at(-1) === "number")) {
      problems.add("format", where, message);
      continue;
    }
    const given = Object(valueAt(value, path));
    const kinds = Object.entries<z.ZodType>(isTrigger ? TRIGGER_KINDS : STEP_KINDS);
    const [key, kind] = kinds.find(([name]) => Object.hasOwn(given, name)) ?? [];
    const before = problems.all.length;
    if (key && kind) report(kind, isTrigger ? given[key] : given, isTrigger ? [...where, key] : where, problems);
    if (problems.all.length === before)
      problems.add(
        "format",
        where,
        `must ${isTrigger ? "be manual, or " : ""}have just one of ${kinds.map(([name]) => name).join(", ")}`,
      );
  }
}

/** YAML's own errors seldom name these causes. */
function adviceFor(source: string): string {
  if (source.trimStart().startsWith("```")) return "Remove the lines of ``` around the motion.";
  if (/^ *\t/m.test(source)) return "Indent with spaces, not tabs.";
  if (/(^ *|:)\u00A0/m.test(source)) return "Replace the no-break spaces with plain ones.";
  return 'Quote an expression that holds ": " or " #", begins with ! or [, or stands inside { }.';
}

export function parseMotion(source: string, problems: Problems): Definition | undefined {
  const lineCounter = new LineCounter();
  let value: unknown;
  try {
    const document = parseDocument(source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"), {
      lineCounter,
      prettyErrors: false,
      logLevel: "silent",
    });
    for (const { message, pos } of [...document.errors, ...document.warnings].slice(0, 3)) {
      problems.add("yaml", [], `${message}. ${adviceFor(source)}`, undefined, lineCounter.linePos(pos[0]).line);
    }
    if (problems.all.length > 0) return undefined;
    value = document.toJS({ maxAliasCount: 100 });
    if (value === null) throw new Error("The file is empty.");
    checkDepth(value);
    checkJson(value);
    problems.lineOf = (path) => {
      const node = document.getIn(path, true);
      if (isNode(node) && node.range) return lineCounter.linePos(node.range[0]).line;
      return path.length > 0 ? problems.lineOf(path.slice(0, -1)) : undefined;
    };
  } catch (error) {
    problems.add("yaml", [], (error as Error).message);
    return undefined;
  }
  const { data } = Definition.safeParse(value);
  if (!data) report(Definition, value, [], problems);
  return data;
}
