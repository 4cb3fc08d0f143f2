import { buffer } from "node:stream/consumers";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import type { Output } from "#api";
import { DEFAULT_NOTE_RESULTS, MAX_JSON_BODY_BYTES, MAX_LABEL_CHARS, oneLine } from "#core";
import { Failure } from "./failure.ts";
import { readNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { moment, quoted, table } from "./terminal/layout.ts";
import { type Answer, tell } from "./terminal/print.ts";

type Saved = Output<"POST /notes">;

interface Writing {
  title?: string;
  charset?: string;
}

interface Sharing {
  with?: string[];
  everyone?: boolean;
  private?: boolean;
}

/** A note is named by its id or its URI. */
const idOf = (note: string): string => note.replace(/^notes:\/\//, "");

const audienceOf = (options: Sharing): string[] | "everyone" => (options.everyone ? "everyone" : (options.with ?? []));

const saved = (note: Saved): Answer => ({ json: note, text: `Saved ${note.uri} as version ${note.version}.` });

async function readText(file: string, charset = "utf-8"): Promise<string> {
  const source = file === "-" ? "Standard input" : file;
  if (file === "-" && process.stdin.isTTY) tell("Type the note, then press Ctrl-D.");
  const bytes = file === "-" ? await buffer(process.stdin) : await readNamedFile(file, MAX_JSON_BODY_BYTES);
  const encoding = getBOMEncoding(bytes) ?? charset;
  const unreadable = new Failure(
    "invalid_input",
    `${source} is not ${encoding} text. Name its encoding with --charset, such as windows-1252 or utf-16le.`,
  );
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw unreadable;
  }
  if (text.includes("\0")) throw unreadable;
  // A pipe whose first command failed must not blank a note.
  if (text.trim() === "") throw new Failure("invalid_input", `Nothing was saved: ${source} is empty.`);
  return text;
}

function firstLine(text: string): string {
  const line = text.trimStart().split(/[\r\n]/, 1)[0] ?? "";
  return oneLine(oneLine(line.replace(/^#+\s/, "")).slice(0, MAX_LABEL_CHARS));
}

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /notes");
  const rows = items.map((note) => [
    note.id,
    String(note.version),
    moment(note.updatedAt),
    note.sharing,
    note.author.name,
    note.title,
  ]);
  const header = ["ID", "VERSION", "CHANGED", "SHARING", "AUTHOR", "TITLE"];
  return { json: { items }, text: table(header, rows, "There are no notes.") };
}

export async function search(words: string[], options: { limit?: string; cursor?: string }): Promise<Answer> {
  const query = { q: words.join(" "), limit: options.limit ?? String(DEFAULT_NOTE_RESULTS), cursor: options.cursor };
  const page = await (await signedIn()).call("GET /notes", { query });
  const found = page.items.map(({ id, title, snippet = "" }) => `${id}  ${inertLine(title)}\n${quoted(snippet)}`);
  if (page.nextCursor) found.push(`For more, add --cursor ${page.nextCursor}`);
  return { json: page, text: found.join("\n\n") || "No note matches." };
}

/** The text alone goes to standard output, so that it can be saved, edited and sent back. */
export async function show(id: string, { json }: { json?: boolean }): Promise<Answer> {
  const note = await (await signedIn()).call("GET /notes/:id", { params: { id: idOf(id) } });
  if (!json)
    tell(inertLine(`${note.title} (version ${note.version}, by ${note.author.name}, sharing: ${note.sharing})`));
  return { json: note, text: process.stdout.isTTY ? note.text : Buffer.from(note.text) };
}

export async function add(file: string, options: Writing & Sharing): Promise<Answer> {
  const api = await signedIn();
  const text = await readText(file, options.charset);
  const note = { title: options.title ?? firstLine(text), text, sharedWith: audienceOf(options) };
  return saved(await api.call("POST /notes", { body: note }));
}

export async function edit(
  id: string,
  file: string | undefined,
  options: Writing & { ifVersion: string },
): Promise<Answer> {
  const { title, charset, ifVersion } = options;
  const api = await signedIn();
  const text = file === undefined && title !== undefined ? undefined : await readText(file ?? "-", charset);
  return saved(
    await api.call("PUT /notes/:id", { params: { id: idOf(id) }, body: { version: Number(ifVersion), title, text } }),
  );
}

export async function share(id: string, options: Sharing): Promise<Answer> {
  if (!options.with && !options.everyone && !options.private) {
    throw new Failure("invalid_input", "Say who may read it: --with EMAIL, --everyone or --private.");
  }
  const api = await signedIn();
  const { version } = await api.call("GET /notes/:id", { params: { id: idOf(id) } });
  return saved(
    await api.call("PUT /notes/:id", { params: { id: idOf(id) }, body: { version, sharedWith: audienceOf(options) } }),
  );
}

export async function remove(id: string, { ifVersion }: { ifVersion?: string }): Promise<Answer> {
  await (await signedIn()).send("DELETE /notes/:id", { params: { id: idOf(id) }, query: { version: ifVersion } });
  return { json: { id, deleted: true }, text: "Deleted the note." };
}
