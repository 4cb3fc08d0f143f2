import { lazy, type ReactNode, Suspense } from "react";
import { Loading } from "../ui/states.tsx";
import type { Effects } from "./diagram.tsx";

// Loaded lazily, because the YAML parser would add a sixth to every page's download.
const ParsedDiagram = lazy(async () => ({ default: (await import("./parsed-diagram.tsx")).ParsedDiagram }));

/** Normalises line ends as the server does. Otherwise a step after a lone CR could look like part of a comment. */
export const linesOf = (source: string): string => source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

/** For YAML that the server has found valid. */
export function SourceDiagram({ source, effects }: { source: string; effects?: Effects }): ReactNode {
  return (
    <Suspense fallback={<Loading>Loading the diagram…</Loading>}>
      <ParsedDiagram yaml={linesOf(source)} effects={effects} />
    </Suspense>
  );
}
