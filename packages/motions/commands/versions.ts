import { z } from "zod";
import { motionName } from "#api";
import type { Catalog, Command } from "#catalog";
import { MAX_MOTION_CHARS, type Principal, prose, Refusal } from "#core";
import { sql } from "#db";
import { writeCommand } from "#invoke";
import type { MotionContext } from "../context.ts";
import { pinsFor } from "../drift.ts";
import { commitVersion, requireVersion, selectMotions, type Version } from "../store.ts";
import { validateMotion } from "../validation/validate.ts";

const Committed = z.object({ name: z.string(), version: z.number(), digest: z.string() });

async function validated(
  context: MotionContext,
  catalog: Catalog,
  by: Principal,
  source: string,
): Promise<Pick<Version, "source" | "definition" | "pins">> {
  const { definition, problems } = await validateMotion(context, by, source);
  if (definition && problems.length === 0) return { source, definition, pins: await pinsFor(catalog, by, definition) };
  const said = problems
    .slice(0, 10)
    .map(({ rule, path, message, suggestion }) => `${path} (${rule}): ${message} Try: ${suggestion}`);
  throw new Refusal("invalid_input", `Nothing was committed.\n${said.join("\n")}`, { problems });
}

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
    output: Committed,
    prepare: (by, { source }, catalog) => validated(context, catalog, by, source),
    run: (tx, by, { replaces }, valid) => commitVersion(tx, by, valid, { replaces }),
  });

const takeOverMotion = (context: MotionContext): Command =>
  writeCommand({
    name: "take_over_motion",
    title: "Take over a motion",
    description:
      "Commits another author's motion, unchanged, as a version of yours, such as after they left. Then ask for enable_motion: " +
      "once a reviewer approves, it runs as you and a poll goes on where it stopped. Do not use it to change a motion.",
    input: z.strictObject({ name: motionName }),
    output: Committed,
    async prepare(by, { name }, catalog) {
      const { source, version, authorId } = await context.ledger.read(by.tenantId, async (tx) => {
        const [motion] = await selectMotions(tx, sql`name = ${name}`);
        return requireVersion(tx, name, motion?.activeVersion);
      });
      if (authorId === by.memberId) throw new Refusal("conflict", `${name} is yours already.`);
      return { valid: await validated(context, catalog, by, source), takesOver: version };
    },
    run: (tx, by, _input, { valid, takesOver }) => commitVersion(tx, by, valid, { takesOver }),
  });

export const versionCommands = (context: MotionContext): Command[] => [commitMotion(context), takeOverMotion(context)];
