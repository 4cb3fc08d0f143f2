import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { CallFilter, Given } from "#api";
import { refuse } from "../files.ts";
import { signedIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { table } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";

/** Commander gives the flags that every command has together with a command's own. */
function queryOf<T extends object>({ json: _json, ...query }: T & { json?: boolean }): T {
  return query as T;
}

export async function list(options: Given<"GET /calls", "query">): Promise<Answer> {
  const json = await (await signedIn()).call("GET /calls", { query: queryOf(options) });
  const rows = json.items.map(({ at, member, client, address, kind, command, outcome, rule, durationMs }) => [
    at.slice(0, 19).replace("T", " "),
    member.email || member.id,
    client.name ?? client.id,
    address ?? "",
    kind === "command" ? command : `${kind} ${command}`,
    outcome,
    rule ?? "",
    String(durationMs ?? ""),
  ]);
  const heading = ["WHEN (UTC)", "MEMBER", "HOST", "ADDRESS", "COMMAND", "OUTCOME", "RULE", "MS"];
  const more = json.nextCursor ? `\n\nFor older calls, add: --cursor ${inertLine(json.nextCursor)}` : "";
  return { json, text: table(heading, rows, "No call matches.") + more };
}

/** The file appears only once it is whole, because half an export would pass for all of it. */
export async function exportTo(file: string, options: CallFilter): Promise<Answer> {
  const { body } = await (await signedIn()).send("GET /calls/export", { query: queryOf(options) });
  const partial = `${file}.${process.pid}.partial`;
  await pipeline(body as unknown as AsyncIterable<Uint8Array>, createWriteStream(partial))
    .then(() => rename(partial, file))
    .catch(refuse("write", file))
    .finally(() => rm(partial, { force: true }));
  return { json: { file }, text: inertLine(`Wrote ${file}.`) };
}

export async function usage(options: Given<"GET /calls/usage", "query">): Promise<Answer> {
  const json = await (await signedIn()).call("GET /calls/usage", { query: queryOf(options) });
  const { by = "command" } = options;
  const named = (command: string, team: string): string[] =>
    ({ command: [command], team: [team], both: [command, team] })[by];
  const rows = json.items.map(({ command, team, calls, notOk, members }) => [
    ...named(command ?? "", team ?? "(no team)"),
    ...[calls, notOk, members].map(String),
  ]);
  const text = table([...named("COMMAND", "TEAM"), "CALLS", "NOT OK", "MEMBERS"], rows, "No call matches.");
  return { json, text: json.isCut ? `${text}\n\nThere are more rows, with fewer calls.` : text };
}

export async function keptArguments(given: { keep?: true; off?: true; blank?: string[] | true }): Promise<Answer> {
  const api = await signedIn();
  let json = await api.call("GET /call-arguments");
  if (given.keep || given.off || given.blank) {
    const blank = given.blank === true ? [] : (given.blank ?? json.blank);
    json = await api.call("PUT /call-arguments", { body: { keep: !given.off && (given.keep ?? json.keep), blank } });
  }
  const blanked = ["secrets", "fields that policy hides", ...json.blank].join(", ");
  return { json, text: inertLine(json.keep ? `Arguments are kept. Blanked: ${blanked}.` : "Arguments are not kept.") };
}
