import { structuredPatch } from "diff";
import { stringify } from "yaml";
import { DIFF_TIMEOUT_MS } from "#core";
import type { Step } from "./section.ts";

const CONTEXT_LINES = 3;

function textOf(value: unknown): string {
  if (value === undefined) return "";
  if (typeof value === "string") return value.replace(/\r?\n|(?<!\n)$/g, "\n");
  return stringify(value, { sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false });
}

/** The lines that a step removes, marked with -, and adds, marked with +, among a few that stay. */
export function diffOf({ before, after }: Step): string {
  const [old, next] = [textOf(before), textOf(after)];
  const patch = structuredPatch("", "", old, next, "", "", { context: CONTEXT_LINES, timeout: DIFF_TIMEOUT_MS });
  if (!patch) return `${old.replace(/^(?=.)/gm, "-")}${next.replace(/^(?=.)/gm, "+")}`.trimEnd();
  return patch.hunks.map(({ lines }) => lines.join("\n")).join("\n...\n");
}
