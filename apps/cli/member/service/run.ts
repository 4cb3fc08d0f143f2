import { type DryRun, REASON_ARGUMENT } from "#api";
import { isRecord } from "#core";
import type { Api } from "../api.ts";
import { Failure, report, unlessMissing } from "../failure.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, quoted } from "../terminal/layout.ts";
import { type Answer, tell } from "../terminal/print.ts";
import { type Described, lookUp } from "./catalog.ts";
import { commandLine } from "./command-line.ts";
import { readFlags } from "./flags.ts";
import { checkName, readInput } from "./input.ts";
import { followPages, type Gathered } from "./pages.ts";
import { present } from "./result.ts";
import type { Json } from "./schema.ts";
import { type Call, withSuggestion } from "./suggest.ts";

interface RunOptions {
  input?: string;
  fields?: string;
  all?: boolean;
  dryRun?: boolean;
  countersignReason?: string;
  json?: boolean;
}

function repeatNotice(headers: Headers): string {
  const [at, id] = [headers.get("countersign-ran-at"), headers.get("countersign-approval")];
  const again = `To ask for a new run: countersign approvals ask-again ${id}`;
  return inertLine(`This call had already run, at ${at}, and did not run again. Here is its stored result. ${again}`);
}

/** Adds the reason to an object's JSON without parsing that, which could change a number. */
function withReason(json: string, reason: string | undefined): string {
  if (!reason) return json;
  const rest = json.trimStart().slice(1);
  return `{"${REASON_ARGUMENT}":${JSON.stringify(reason)}${/^\s*\}/.test(rest) ? "" : ","}${rest}`;
}

async function post(api: Api, name: string, json: string): Promise<Json> {
  const response = await api.send("POST /commands/:name", { params: { name }, json });
  if (response.headers.has("countersign-repeat")) tell(repeatNotice(response.headers));
  return response.json();
}

function rehearsal(dryRun: DryRun): Answer {
  const { command, effect, input, needsApproval, request } = dryRun;
  const facts = columns([
    ["Command", command],
    ["Effect", effect],
    ["Approval", needsApproval ? "needed" : "not needed"],
  ]);
  const detail = `${request ? "It would send" : "Input"}\n${quoted(JSON.stringify(request ?? input, null, 2))}`;
  return { json: dryRun, text: `Nothing was sent. The call passes validation and policy.\n\n${facts}\n\n${detail}` };
}

function tellOfRest(command: Described, { output: { next, truncated }, stopped }: Gathered, after: string[]): void {
  if (isRecord(truncated)) {
    tell(inertLine(`The list is cut short: the rule "${truncated.rule}" allows ${truncated.rows} rows a call.`));
  } else if (isRecord(next)) {
    tell(stopped ? `The list is cut short: ${stopped}.` : "There are more pages. --all follows them.");
    tell(`Next: ${commandLine(["run"], command, next, after)}`);
  }
}

async function perform(api: Api, call: Call, content: string, options: RunOptions): Promise<Answer> {
  const { name, command, after } = call;
  if (options.dryRun)
    return rehearsal(await api.call("POST /commands/:name/dry-run", { params: { name }, json: content }));
  const first = await post(api, name, withReason(content, options.countersignReason));
  const paged = command?.provider && command.effect === "read";
  const gathered =
    paged && options.all
      ? await followPages(first, (input) => post(api, name, JSON.stringify(input)))
      : { output: first };
  const exitCode = gathered.error ? report(gathered.error, false) : undefined;
  if (command?.provider) tellOfRest(command, gathered, after);
  const fields = (options.fields ?? "").split(",").map((field) => field.trim());
  return { ...present(gathered.output, Boolean(command?.provider), fields.filter(Boolean)), exitCode };
}

export async function run(name: string, flags: string[], options: RunOptions): Promise<Answer> {
  checkName(name);
  const base = await readInput(options.input);
  const api = await signedIn();
  // An admin's commands are not listed, and can still be run with --input.
  let missing: unknown;
  const command = await lookUp(api, name).catch((error) => {
    missing = error;
    return unlessMissing(error);
  });
  const { input, faults } = command
    ? readFlags(flags, command.inputSchema, base.value)
    : { input: base.value, faults: [] };
  const after = [
    ...(options.fields ? ["--fields", options.fields] : []),
    ...(options.countersignReason ? ["--countersign-reason", options.countersignReason] : []),
    ...Object.entries({ "--all": options.all, "--dry-run": options.dryRun, "--json": options.json })
      .filter(([, given]) => given)
      .map(([flag]) => flag),
  ];
  const call = { name, command, flags, input, after };
  try {
    if (!command && flags.length > 0) throw missing;
    if (faults.length > 0) throw new Failure("invalid_input", inertLine(faults.join(" ")));
    // Alone, --input is sent as it was typed: parsing and writing it again could change a number.
    return await perform(api, call, flags.length > 0 ? JSON.stringify(input) : base.text, options);
  } catch (error) {
    throw await withSuggestion(api, call, error);
  }
}
