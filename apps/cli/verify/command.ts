import { access } from "node:fs/promises";
import { MAX_JSON_BODY_BYTES } from "#core";
import { type Passage, parseConsistency, parseKeys, type Report, reportOf } from "#verifier";
import { EXIT, Failure } from "../member/failure.ts";
import { readNamedFile } from "../member/files.ts";
import { inertLine, inertText } from "../member/terminal/inert.ts";
import { columns, quoted } from "../member/terminal/layout.ts";
import type { Answer } from "../member/terminal/print.ts";
import { readAs, readCheckpoints } from "./kept.ts";
import { verifyBundle } from "./verify.ts";

interface Options {
  jwks: string;
  checkpoint?: string[];
  consistency?: string[];
  timestampCert?: string;
}

function paragraph({ heading, lines, quote }: Passage): string {
  const own = [heading, ...lines.map((line) => `  ${line}`)].map(inertLine);
  return [...own, ...(quote ? [quoted(inertText(quote))] : [])].join("\n");
}

function describe({ verdict, failures, facts, passages }: Report): string {
  const opening = paragraph({ heading: verdict, lines: failures });
  return [opening, columns(facts), ...passages.map(paragraph)].filter(Boolean).join("\n\n");
}

export async function verify(place: string, options: Options): Promise<Answer> {
  await access(place).catch(() => {
    throw new Failure("invalid_input", `Cannot read ${place}. Name a bundle's zip, or the folder that it unpacks to.`);
  });
  const { jwks, checkpoint = [], consistency = [], timestampCert } = options;
  const verdict = await verifyBundle(place, await readAs(parseKeys, jwks), await readCheckpoints(checkpoint), {
    consistency: await Promise.all(consistency.map((file) => readAs(parseConsistency, file))),
    certificate: timestampCert === undefined ? undefined : await readNamedFile(timestampCert, MAX_JSON_BODY_BYTES),
  });
  return { json: verdict, text: describe(reportOf(verdict, place)), ...(!verdict.ok && { exitCode: EXIT.failed }) };
}
