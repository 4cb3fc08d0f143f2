import { posix } from "node:path";
import type { Parts } from "./office.ts";
import { parseXml } from "./xml.ts";

export interface Relation {
  id: string;
  /** The last word of its type, such as `worksheet`. */
  kind: string;
  path: string;
}

/** The parts of the file that one part refers to. The empty path stands for the file itself. */
export function relationsOf(parts: Parts, path: string): Relation[] {
  const folder = posix.dirname(path);
  return parseXml(parts.get(posix.join(folder, "_rels", `${posix.basename(path)}.rels`)) ?? "")
    .children.filter(({ attributes }) => attributes.TargetMode !== "External")
    .map(({ attributes: { Id = "", Type = "", Target = "" } }) => {
      const target = posix.resolve("/", folder, Target.replaceAll("\\", "/")).slice(1);
      // The names of parts match in any letter case.
      const stored = parts.has(target) ? target : [...parts.keys()].find((name) => sameName(name, target));
      return { id: Id, kind: posix.basename(Type), path: stored ?? target };
    });
}

const sameName = (a: string, b: string): boolean => a.length === b.length && a.toLowerCase() === b.toLowerCase();
