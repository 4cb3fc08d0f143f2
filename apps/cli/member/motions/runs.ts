import { setTimeout } from "node:timers/promises";
import type { Item, Output } from "#api";
import type { Api } from "../api.ts";
import { EXIT } from "../failure.ts";
import { readInput } from "../service/input.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, moment, quoted, table } from "../terminal/layout.ts";
import { type Answer, tell } from "../terminal/print.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2_000;

type Run = Output<"GET /runs/:id">;

/** The states at which waiting ends. */
const EXITS: Record<string, number> = {
  done: 0,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  waiting: EXIT.awaitsApproval,
  unknown: EXIT.outcomeUnknown,
};

const tokensOf = ({ tokens }: Item<"GET /motions/:name/runs">): string => `${tokens.input} in, ${tokens.output} out`;
const value = (title: string, json: unknown): string => `${title}\n${quoted(JSON.stringify(json ?? null, null, 2))}`;

function described(run: Run): Answer {
  const facts = columns([
    ["Run", run.id],
    ["Motion", `${run.motion}, version ${run.version}`],
    ["State", run.state],
    ...(run.reason ? [["Reason", run.reason]] : []),
    ["Started", `${moment(run.createdAt)} (${run.cause})`],
    ["Model calls", String(run.modelCalls)],
    ["Tokens", tokensOf(run)],
  ]);
  const rows = run.outline.map(({ path, kind, state, command, approvalId, note }) => [
    path,
    state.replace("_", " "),
    command ?? `(${kind})`,
    approvalId ?? "",
    note ?? "",
  ]);
  const steps = table(["STEP", "STATE", "COMMAND", "REQUEST", "NOTE"], rows, "It has no steps.");
  const data =
    run.trigger === null
      ? ["Only the motion's author is shown its data."]
      : [value("Trigger", run.trigger), ...(run.state === "done" ? [value("Output", run.output)] : [])];
  return { json: run, text: [facts, steps, ...data].join("\n\n") };
}

async function settled(api: Api, id: string): Promise<Run> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    await setTimeout(pause);
    const run = await api.call("GET /runs/:id", { params: { id } });
    if (run.state in EXITS) return run;
  }
}

async function begin(command: string, body: Record<string, unknown>, wait?: boolean): Promise<Answer> {
  const api = await signedIn();
  const json = await api.call("POST /commands/:name", { params: { name: command }, body });
  const text = inertLine(`Started. To see how it stands: countersign motions run-show ${json.run_id}`);
  if (!wait) return { json, text };
  // Print the run's id first: if waiting is interrupted, the run goes on and must not be started again.
  tell(text);
  const run = await settled(api, String(json.run_id));
  return { ...described(run), exitCode: EXITS[run.state] };
}

export async function start(name: string, options: { input?: string; wait?: boolean }): Promise<Answer> {
  const { value: input } = await readInput(options.input);
  return begin("run_motion", { name, input }, options.wait);
}

export function retry(id: string, { fromStart, wait }: { fromStart?: boolean; wait?: boolean }): Promise<Answer> {
  return begin("retry_motion_run", { run_id: id, from_start: fromStart }, wait);
}

export async function list(name: string, { limit, cursor }: { limit: string; cursor?: string }): Promise<Answer> {
  const page = await (await signedIn()).call("GET /motions/:name/runs", { params: { name }, query: { limit, cursor } });
  const rows = page.items.map((run) => [
    run.id,
    moment(run.createdAt),
    run.state,
    run.cause,
    String(run.version),
    tokensOf(run),
  ]);
  const text = table(["ID", "STARTED", "STATE", "TRIGGER", "VERSION", "TOKENS"], rows, "It has not run yet.");
  return { json: page, text: page.nextCursor ? `${text}\n\nFor more, add --cursor ${page.nextCursor}` : text };
}

export async function show(id: string, { step }: { step?: string }): Promise<Answer> {
  const api = await signedIn();
  if (step === undefined) return described(await api.call("GET /runs/:id", { params: { id } }));
  const json = await api.call("GET /runs/:id/step", { params: { id }, query: { path: step } });
  return { json, text: `${value("Input", json.input)}\n\n${value("Output", json.output)}` };
}
