import { randomUUID } from "node:crypto";
import { z } from "zod";
import { motionName, RUN_STATES } from "#api";
import { voidWatchers } from "#approvals";
import type { Command } from "#catalog";
import { can, MAX_MOTION_CHARS, MAX_PART_BYTES, type Principal, prose, Refusal } from "#core";
import { sql } from "#db";
import { findMember } from "#identity";
import { consequentialCommand, readCommand, writeCommand } from "#invoke";
import { append, type WriteTx } from "#ledger";
import type { MotionContext } from "./context.ts";
import { driftOf, pinsFor, RUN_COMMAND } from "./drift.ts";
import { cancelRuns, startRun } from "./runs/start.ts";
import {
  commitVersion,
  findActive,
  motionUri,
  requireVersion,
  selectMotions,
  stopFiring,
  type Version,
} from "./store.ts";
import { setTimer } from "./triggers/timer.ts";
import { validateMotion } from "./validation/validate.ts";
import { viewRun } from "./view.ts";

const name = motionName;
const Switched = z.object({ name: z.string(), state: z.enum(["on", "off"]) });

const commitMotion = (context: MotionContext): Command =>
  writeCommand({
    name: "commit_motion",
    title: "Commit a motion",
    description:
      "Stores a motion's YAML as its next version, if it validates. Use it once the user is content with it. It runs nothing, and turns nothing on.",
    input: z.strictObject({
      source: prose(MAX_MOTION_CHARS),
      replaces: z
        .string()
        .max(64)
        .optional()
        .describe(
          'The digest of the version that you edited, or "" for a new motion. If another is the newest, nothing is stored.',
        ),
    }),
    output: z.object({ name: z.string(), version: z.number(), digest: z.string() }),
    async prepare(by, { source }, catalog) {
      const { definition, problems } = await validateMotion(context, by, source);
      if (definition && problems.length === 0) return { definition, pins: await pinsFor(catalog, by, definition) };
      const said = problems
        .slice(0, 10)
        .map(({ rule, path, message, suggestion }) => `${path} (${rule}): ${message} Try: ${suggestion}`);
      throw new Refusal("invalid_input", `Nothing was committed.\n${said.join("\n")}`, { problems });
    },
    run: (tx, by, { source, replaces }, { definition, pins }) =>
      commitVersion(tx, by, source, definition, pins, replaces),
  });

async function switchOn(tx: WriteTx, by: Principal, version: Version): Promise<void> {
  const { trigger } = version.definition;
  const watches = typeof trigger === "object" && "change" in trigger ? trigger.change.uri : null;
  const [before] = await selectMotions(tx, sql`name = ${version.name}`);
  const earlier = before?.activeVersion ? await requireVersion(tx, version.name, before.activeVersion) : undefined;
  // The poll cursor is kept only for the same author and trigger, because it came from data that the author could read.
  const goesOn =
    earlier?.authorId === version.authorId && JSON.stringify(earlier.definition.trigger) === JSON.stringify(trigger);
  const cursor = goesOn ? before?.cursor : null;
  const reason = `Version ${version.version} was turned on.`;
  await cancelRuns(tx, by, version.name, reason);
  await voidWatchers(tx, by, motionUri(version.name), reason);
  await tx.run(sql`
    update tenant.motions set state = 'on', reason = null, active_version = ${version.version}, watches = ${watches}, cursor = ${cursor}, next_at = null
    where name = ${version.name}`);
  await append(tx, by, {
    type: "motion.enabled",
    subject: motionUri(version.name),
    data: { version: version.version, digest: version.digest },
  });
  await setTimer(tx, version, true);
}

const enableMotion = ({ commands }: MotionContext): Command =>
  consequentialCommand({
    name: "enable_motion",
    title: "Turn a motion on",
    description:
      "Lets one version of a motion run by itself, as you. Use it only when the user asks. The first call opens a request for a reviewer; " +
      "once that is approved, the same call turns it on.",
    input: z.strictObject({ name, version: z.int32().min(1) }),
    output: Switched,
    // A motion can be turned off again, so the same call later is a new change and not a repeat.
    repeatSeconds: 0,
    async subject(tx, by, input) {
      const { name, version, digest, source, pins, authorId } = await requireVersion(tx, input.name, input.version);
      if (authorId !== by.memberId)
        throw new Refusal(
          "policy_denied",
          "It would run as its author, so only they can ask. Commit it yourself to run it as you.",
        );
      const active = (await findActive(tx, name))?.version;
      if (active?.version === version) throw new Refusal("conflict", `Version ${version} of ${name} is on already.`);
      const { catalog } = commands();
      const drift = await driftOf(catalog, by, pins);
      if (drift) throw new Refusal("definition_changed", `${drift} Commit the motion again, and turn that version on.`);
      const effects = await Promise.all(
        Object.keys(pins).map(async (command) => [command, (await catalog.command(by, command))?.effect]),
      );
      const replaces = active
        ? { version: active.version, author: (await findMember(tx, active.authorId))?.name ?? null }
        : null;
      const facts = { name, version, digest, source, pins, effects: Object.fromEntries(effects), replaces };
      return {
        title: `Turn on version ${version} of the motion ${name}`,
        facts,
        watches: [motionUri(name)],
        barred: [authorId],
      };
    },
    async run(tx, by, { name, version }) {
      await switchOn(tx, by, await requireVersion(tx, name, version));
      return { name, state: "on" as const };
    },
  });

const disableMotion = writeCommand({
  name: "disable_motion",
  title: "Turn a motion off",
  description:
    "Stops a motion, cancels its runs and voids their requests. Turning it on again needs a new approval, so do not use it to skip one run.",
  input: z.strictObject({ name }),
  output: Switched,
  async run(tx, by, { name }) {
    const [motion] = await selectMotions(tx, sql`name = ${name}`);
    const { authorId } = await requireVersion(tx, name, motion?.activeVersion);
    if (authorId !== by.memberId && !can(by, "administer"))
      throw new Refusal("policy_denied", "Only its author or an admin may turn a motion off.");
    if (await stopFiring(tx, by, name, "off", null)) await cancelRuns(tx, by, name, "It was turned off.");
    return { name, state: "off" as const };
  },
});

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
    async run(by, { run_id }) {
      const { state, reason, output } = await ledger.read(by.tenantId, (tx) => viewRun(tx, by, run_id));
      if (JSON.stringify(output).length <= 4 * MAX_PART_BYTES) return { state, reason, output };
      return { state, reason: "The output is too long to give here. The console and the CLI have it.", output: null };
    },
  });

export const motionCommands = (context: MotionContext): Command[] => [
  commitMotion(context),
  enableMotion(context),
  disableMotion,
  runMotion,
  getMotionRun(context),
];
