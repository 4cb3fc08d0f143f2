import { dirname } from "node:path";
import { z } from "zod";
import { EXIT, Failure, report } from "../failure.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns } from "../terminal/layout.ts";
import { type Answer, print } from "../terminal/print.ts";
import { diffOf } from "./diff.ts";
import { NewSecret, secretKeeper } from "./new-secrets.ts";
import { People } from "./people.ts";
import type { Planning, Step } from "./section.ts";
import { FORMAT_VERSION, SECTIONS } from "./sections/index.ts";
import { keyOf, Source } from "./source.ts";

interface ApplyOptions {
  dryRun?: boolean;
  check?: boolean;
  prune?: boolean;
  rotateSecrets?: boolean;
  secretsFile?: string;
  json?: boolean;
}

interface Change {
  action: Step["action"];
  key: string;
  detail: string;
  diff: string;
  status: "planned" | "applied" | "awaits_approval" | "failed" | "not_tried";
  note?: string;
  reviewUrl?: unknown;
}

const Config = z.strictObject(
  {
    version: z.literal(FORMAT_VERSION).optional(),
    ...Object.fromEntries(SECTIONS.map(({ key, schema }) => [key, schema.optional()])),
  },
  `expected sections such as ${SECTIONS.map(({ key }) => key).join(", ")}`,
);

function validated(source: Source): Record<string, unknown> {
  const parsed = Config.safeParse(source.value(), {
    error: ({ input }) => (input === undefined ? "is required" : input === null ? "has no value" : undefined),
  });
  for (const issue of parsed.error?.issues ?? []) {
    if (issue.code === "invalid_key") source.fault(issue.path, issue.issues[0]?.message ?? issue.message);
    else if (issue.code !== "unrecognized_keys") source.fault(issue.path, issue.message);
    else for (const key of issue.keys) source.fault([...issue.path, key], "there is no such key");
  }
  source.refuseIfFaulty();
  return parsed.data ?? {};
}

const turnOf = ({ late, last }: Step): number => (last ? 2 : late ? 1 : 0);

async function plan(source: Source, { check, prune = false, rotateSecrets = false }: ApplyOptions): Promise<Step[]> {
  const file = validated(source);
  const api = await signedIn();
  const steps: Step[] = [];
  const context: Planning = {
    api,
    people: await People.load(api),
    prune,
    rotateSecrets,
    file,
    earlier: steps,
    folder: dirname(source.file),
    fault: (path, message) => source.fault(path, message),
    lacksSecret: (path, message) => void (check || source.fault(path, message)),
  };
  for (const section of SECTIONS) {
    if (file[section.key] !== undefined) steps.push(...(await section.plan(file[section.key], context)));
  }
  source.refuseIfFaulty();
  return steps.toSorted((one, other) => turnOf(one) - turnOf(other));
}

const planned = (step: Step): Change => ({
  action: step.action,
  key: keyOf(step.path),
  detail: step.detail ?? "",
  diff: diffOf(step),
  status: "planned",
});

function planText(changes: Change[]): string {
  const table = columns([
    ["PLAN", "KEY", "DETAIL"],
    ...changes.map(({ action, key, detail }) => [action, key, detail]),
  ]);
  const diffs = changes
    .filter(({ diff }) => diff)
    .map(({ key, diff }) => [`@@ ${key}`, ...diff.split("\n")].map(inertLine).join("\n"));
  return `${[table, ...diffs].join("\n\n")}\n`;
}

/** Stops at the first failure, so a half-applied set-up never removes anything or turns dual control on. */
async function carryOut(
  steps: Step[],
  source: Source,
  { secretsFile }: ApplyOptions,
): Promise<{ changes: Change[]; exitCode: number }> {
  const keep = await secretKeeper(secretsFile);
  const changes: Change[] = [];
  let exitCode = 0;
  for (const step of steps) {
    const change = planned(step);
    changes.push(change);
    if (exitCode !== 0 && exitCode !== EXIT.awaitsApproval) {
      change.status = "not_tried";
      continue;
    }
    const awaited = step.needs?.find((other) => changes[steps.indexOf(other)]?.status !== "applied");
    if (awaited) {
      Object.assign(change, { status: "not_tried", note: `It needs ${keyOf(awaited.path)} first.` });
      continue;
    }
    try {
      const given = await step.apply();
      const note = given instanceof NewSecret ? await keep(change.key, given) : given;
      Object.assign(change, { status: "applied" }, typeof note === "string" && { note });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const { code, message, details } = error;
      if (code === "approval_required") {
        Object.assign(change, { status: "awaits_approval", reviewUrl: details.reviewUrl });
        exitCode = EXIT.awaitsApproval;
      } else {
        Object.assign(change, { status: "failed", note: message });
        const place = inertLine(`${source.file}:${source.lineOf(step.path)}: ${change.key}`);
        exitCode = report(new Failure(code, `${place}: ${message}`, details), false);
      }
    }
  }
  return { changes, exitCode };
}

export async function applyConfig(file: string, options: ApplyOptions): Promise<Answer> {
  const source = await Source.read(file);
  const steps = await plan(source, options);
  if (steps.length === 0) return { json: { changes: [] }, text: "Nothing to change." };
  const intended = steps.map(planned);
  const shown = planText(intended);
  if (options.check)
    return { json: { changes: intended }, text: `${shown}\nThe set-up differs from the file.`, exitCode: EXIT.failed };
  if (options.dryRun) return { json: { changes: intended }, text: `${shown}\nNothing was changed.` };
  if (!options.json) print(shown);
  const { changes, exitCode } = await carryOut(steps, source, options);
  const rows = changes.map(({ status, key, note, reviewUrl }) => [
    status.replace("_", " "),
    key,
    String(reviewUrl ?? note ?? ""),
  ]);
  const waits = changes.some(({ status }) => status === "awaits_approval");
  const next = waits ? "\n\nApply the file again once a reviewer has approved." : "";
  return { json: { changes }, text: columns([["RESULT", "KEY", "NOTE"], ...rows]) + next, exitCode };
}
