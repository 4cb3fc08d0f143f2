import type { z } from "zod";
import type * as motions from "#api";
import type { Definition } from "#motions";
import type { Wire } from "../api/shapes.ts";

export type Motion = Wire<z.infer<typeof motions.MotionView>>;
export type VersionSummary = Wire<z.infer<typeof motions.VersionSummary>>;
export type RunSummary = Wire<z.infer<typeof motions.RunSummary>>;
export type Run = Wire<z.infer<typeof motions.RunView>>;
export type RunStep = Run["steps"][number];
export type Step = Definition["steps"][number];

export interface WholeMotion extends Motion {
  versions: VersionSummary[];
  webhook: { url: string; secret: string } | null;
}

export interface Version extends VersionSummary {
  source: string;
  definition: Definition;
}

export interface Validation {
  valid: boolean;
  problems: { rule: string; path: string; line?: number | null; message: string; suggestion: string }[];
  previews: { path: string; output: unknown }[];
}

export interface Composition extends Validation {
  source: string;
  rounds: { action: string; detail: string }[];
  tokens: Run["tokens"];
}

export const motionPath = (name: string): string => `/motions/${encodeURIComponent(name)}`;
export const runPath = (id: string): string => `/runs/${encodeURIComponent(id)}`;
export const versionPath = (name: string, version: number): string => `${motionPath(name)}/versions/${version}`;
