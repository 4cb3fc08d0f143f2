import { z } from "zod";
import { motionName as name } from "#api";
import { voidWatchers } from "#approvals";
import type { Command } from "#catalog";
import { can, type Principal, Refusal } from "#core";
import { sql } from "#db";
import { findMember } from "#identity";
import { consequentialCommand, writeCommand } from "#invoke";
import { append, type WriteTx } from "#ledger";
import type { MotionContext } from "../context.ts";
import { driftOf } from "../drift.ts";
import { cancelRuns } from "../runs/start.ts";
import { findActive, motionUri, requireVersion, selectMotions, stopFiring, type Version } from "../store.ts";
import { setTimer } from "../triggers/timer.ts";

const Switched = z.object({ name: z.string(), state: z.enum(["on", "off"]) });

async function switchOn(tx: WriteTx, by: Principal, version: Version): Promise<void> {
  const { trigger } = version.definition;
  const watches = typeof trigger === "object" && "change" in trigger ? trigger.change.uri : null;
  const [before] = await selectMotions(tx, sql`name = ${version.name}`);
  const earlier = before?.activeVersion ? await requireVersion(tx, version.name, before.activeVersion) : undefined;
  // A poll's cursor came from data that its author could read, so another author gets it only by an approved takeover.
  const mayGoOn = earlier?.authorId === version.authorId || earlier?.version === version.takesOver;
  const goesOn = mayGoOn && JSON.stringify(earlier?.definition.trigger) === JSON.stringify(trigger);
  const cursor = goesOn ? before?.cursor : null;
  const reason = `Version ${version.version} was turned on.`;
  await cancelRuns(tx, by, version.name, reason);
  await voidWatchers(tx, by, motionUri(version.name), reason);
  await tx.run(sql`
    update tenant.motions set state = 'on', reason = null, active_version = ${version.version}, watches = ${watches}, cursor = ${cursor}, next_at = null, stalled_at = null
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
      const { name, version, digest, source, pins, authorId, takesOver } = await requireVersion(
        tx,
        input.name,
        input.version,
      );
      if (authorId !== by.memberId)
        throw new Refusal(
          "policy_denied",
          "It would run as its author, so only they can ask. To run it as you, use take_over_motion.",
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
      const facts = {
        name,
        version,
        digest,
        source,
        pins,
        effects: Object.fromEntries(effects),
        replaces,
        ...(takesOver && { takesOver }),
      };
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

export const switchCommands = (context: MotionContext): Command[] => [enableMotion(context), disableMotion];
