import type { Command } from "#catalog";
import { type Json, Refusal } from "#core";
import type { TaskAddress, UpstreamTask } from "./attempt.ts";
import type { Repeat } from "./gate.ts";

export interface Outcome {
  command: Command;
  output: Json;
  /** Set when the call had already run, and this is its stored result. */
  repeat: Repeat | undefined;
  /** The outside service answered that the call failed, and the output says why. */
  failed: boolean;
  /** The server's task, for a host that takes tasks. Until that is completed, the output is empty. */
  task?: { state: UpstreamTask; address: TaskAddress } | undefined;
}

/** The output of a call. A failed result is thrown as a refusal, for callers that cannot mark a result as failed. */
export function outputOf({ command, output, failed }: Outcome): Json {
  if (!failed) return output;
  const status = typeof output.status === "number" ? ` with status ${output.status}` : "";
  throw new Refusal("upstream_failed", `${command.provider} answered${status} that ${command.name} failed.`, {
    result: output,
  });
}
