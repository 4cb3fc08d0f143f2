import { basename } from "node:path";
import { PRESENCE_ONLY } from "#api";
import { MAX_QUESTIONNAIRE_BYTES } from "#core";
import { readNamedFile, writeNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import type { Answer } from "./terminal/print.ts";

export async function importQuestions(file: string, { column }: { column?: string }): Promise<Answer> {
  const body = await readNamedFile(file, MAX_QUESTIONNAIRE_BYTES);
  const [query, headers] = [{ filename: basename(file), column }, { "content-type": "application/octet-stream" }];
  const json = await (await signedIn()).call("POST /questions", { query, headers, body });
  const lines = json.questions.flatMap(({ ref, question, earlier }, index) => [
    `${ref ?? index + 1} ${question}`,
    ...earlier.map(({ period, answer, changed }) => {
      const stale = changed.length > 0 ? ` (changed since: ${changed.join(", ")})` : "";
      return `    Approved for ${period}${stale}: ${answer}`;
    }),
  ]);
  return { json, text: [...lines, "", ...json.notes].map(inertLine).join("\n") };
}

export async function exportAnswers(id: string, file: string, { draft }: { draft?: boolean }): Promise<Answer> {
  const response = await (await signedIn()).send(draft ? "GET /drafts/:id/xlsx" : "GET /filings/:id/xlsx", {
    params: { id },
  });
  await writeNamedFile(file, new Uint8Array(await response.arrayBuffer()));
  return { json: { file }, text: inertLine(`Wrote ${file}.`) };
}

export async function showCitations(id: string): Promise<Answer> {
  const json = await (await signedIn()).call("GET /drafts/:id/citations", { params: { id } });
  const passageOf = (id: string): string => {
    const { source, found, passage } = json.citations.find((citation) => citation.id === id) ?? {};
    if (!source || !passage) return `  [${id}] NOT FOUND`;
    const where = `${source.title}, version ${source.version}, line ${passage.line}`;
    return `  [${id}] ${found ? "" : "NOT FOUND. The nearest is in "}${where}: ${passage.before}${passage.text}${passage.after}`;
  };
  const lines = json.claims.flatMap(({ text, citations }) => [
    text,
    ...(citations.length > 0 ? citations.map(passageOf) : ["  No citation."]),
    "",
  ]);
  return { json, text: [...lines, PRESENCE_ONLY].map(inertLine).join("\n") };
}
