import { randomUUID } from "node:crypto";
import { z } from "zod";
import { motionName as name, RUN_STATES } from "#api";
import type { Command } from "#catalog";
import { MAX_PART_BYTES, Refusal } from "#core";
import { readCommand, writeCommand } from "#invoke";
import type { MotionContext } from "../context.ts";
import { RUN_COMMAND } from "../drift.ts";
import { retryRun } from "../runs/retry.ts";
import { startRun } from "../runs/start.ts";
import { findActive, requireVersion } from "../store.ts";
import { viewRun } from "../view.ts";

const runMotion = writeCommand({
  name: RUN_COMMAND,
  title: "Run a motion now",
  description:
    "Starts a run of one of your motions that is on, and does not wait for it. Do not use it to try out a draft: validation previews that.",
  input: z.strictObject({
    name,
    input: z.record(z.string(), z.unknown()).optional().describe("The motion reads it as trigger.input."),
  }),
  output: z.object({ run_id: z.string() }),
  async run(tx, by, { name, input = {} }) {
    await requireVersion(tx, name);
    const version = (await findActive(tx, name))?.version;
    if (!version)
      throw new Refusal("conflict", `${name} is not on. Its author turns it on, with a reviewer's approval.`);
    if (version.authorId !== by.memberId)
      throw new Refusal("policy_denied", "A motion runs as its author, so only they can start it by hand.");
    return {
      run_id: (await startRun(tx, by, version, { cause: "manual", event: randomUUID(), trigger: { input } })) as string,
    };
  },
});

const getMotionRun = ({ ledger }: MotionContext): Command =>
  readCommand({
    name: "get_motion_run",
    title: "Check a motion's run",
    description:
      "Gives a run's state and, to the motion's author, its output. Use it after run_motion; it does not wait.",
    input: z.strictObject({ run_id: z.string().max(100) }),
    output: z.object({ state: z.enum(RUN_STATES), reason: z.string().nullable(), output: z.unknown() }),
    storedText: ["reason", "output"],
    async run(by, { run_id }) {
      const { state, reason, output } = await ledger.read(by.tenantId, (tx) => viewRun(tx, by, run_id));
      if (JSON.stringify(output).length <= 4 * MAX_PART_BYTES) return { state, reason, output };
      return { state, reason: "The output is too long to give here. The console and the CLI have it.", output: null };
    },
  });

const retryMotionRun = writeCommand({
  name: "retry_motion_run",
  title: "Try a motion's run again",
  description:
    "Takes one of your failed runs on from the step that failed, with the same trigger, such as a poll's records. Finished steps are not run again. " +
    "Use it only when the user asks.",
  input: z.strictObject({
    run_id: z.string().max(100),
    from_start: z
      .boolean()
      .optional()
      .describe("Gives the trigger to a new run of the version that is on. Writes that were finished are made again."),
  }),
  output: z.object({ run_id: z.string() }),
  run: async (tx, by, { run_id, from_start = false }) => ({ run_id: await retryRun(tx, by, run_id, from_start) }),
});

export const runCommands = (context: MotionContext): Command[] => [runMotion, getMotionRun(context), retryMotionRun];
