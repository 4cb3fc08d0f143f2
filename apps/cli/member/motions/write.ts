import type { MotionProblem, Output } from "#api";
import { MAX_JSON_BODY_BYTES } from "#core";
import type { Api } from "../api.ts";
import { EXIT, Failure } from "../failure.ts";
import { readNamedFile, writeNamedFile } from "../files.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { columns, quoted } from "../terminal/layout.ts";
import { type Answer, printAnswer, tell } from "../terminal/print.ts";
import { shellLine } from "../terminal/shell.ts";

/** The output of commit_motion, which has the motion's name and the new version. */
type Committed = Output<"POST /commands/:name">;

async function readSource(file: string): Promise<string> {
  const bytes = await readNamedFile(file, MAX_JSON_BODY_BYTES);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("invalid_input", `${file} is not UTF-8 text.`);
  }
}

/** FILE:LINE first, where an editor looks for it. */
const problemLines = (file: string, problems: MotionProblem[]): string =>
  problems
    .flatMap(({ rule, path, line, message, suggestion }) => [
      `${file}${line ? `:${line}` : ""}: ${path && `${path}: `}${message} (${rule})`,
      `  Try: ${suggestion}`,
    ])
    .map(inertLine)
    .join("\n");

const commitSource = (api: Api, source: string): Promise<Committed> =>
  api.call("POST /commands/:name", { params: { name: "commit_motion" }, body: { source } });

const committedWords = ({ name, version }: Committed): string =>
  `Committed version ${version} of ${name}. To turn it on: ${shellLine(["motions", "enable", String(name)])}`;

export async function validate(file: string): Promise<Answer> {
  const source = await readSource(file);
  const json = await (await signedIn()).call("POST /motions/validation", { body: { source } });
  if (!json.valid) return { json, text: problemLines(file, json.problems), exitCode: EXIT.badInput };
  const previews = json.previews.map(
    ({ path, output }) => `Preview of ${inertLine(path)}\n${quoted(JSON.stringify(output ?? null, null, 2))}`,
  );
  return { json, text: [...previews, `${file} is valid.`].join("\n\n") };
}

export async function commit(file: string): Promise<Answer> {
  const source = await readSource(file);
  try {
    const json = await commitSource(await signedIn(), source);
    return { json, text: committedWords(json) };
  } catch (error) {
    if (!(error instanceof Failure && Array.isArray(error.details.problems))) throw error;
    const json = { ...error.details, code: error.code, detail: error.message };
    return {
      json,
      text: `${problemLines(file, error.details.problems)}\nNothing was committed.`,
      exitCode: EXIT.badInput,
    };
  }
}

/** Only the YAML goes to standard output. It is written before the commit, so a refusal does not lose it. */
export async function compose(
  description: string,
  options: { out?: string; commit?: boolean; json?: boolean },
): Promise<Answer> {
  const api = await signedIn();
  if (process.stderr.isTTY) tell("Composing. This can take a minute or two.");
  const composed = await api.call("POST /motions/composition", { body: { description } });
  const { source, valid, problems, rounds, tokens } = composed;
  if (options.out) await writeNamedFile(options.out, Buffer.from(source));
  if (!options.json) {
    tell(
      columns([
        ...rounds.map(({ action, detail }) => [action, detail]),
        ["tokens", `${tokens.input} in, ${tokens.output} out`],
      ]),
    );
    if (options.out) tell(`Wrote ${options.out}`);
    else printAnswer({ json: composed, text: process.stdout.isTTY ? source : Buffer.from(source) }, false);
    if (!valid) tell(`${problemLines(options.out ?? "draft", problems)}\nThe model reached no valid definition.`);
  }
  const committed = valid && options.commit ? await commitSource(api, source) : undefined;
  if (committed && !options.json) tell(committedWords(committed));
  return { json: { ...composed, committed }, text: new Uint8Array(), exitCode: valid ? 0 : EXIT.failed };
}
